//! An agent's process group, which ends as a whole.

use serde::{Deserialize, Serialize};
use std::process::{Child, Command};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// With its leader's start time, so that a later process with the same id is never taken for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Group {
    id: u32,
    started: Option<u64>,
}

fn start_time(id: u32) -> Option<u64> {
    let (mut system, pid) = (System::new().ok()?, Pid::from_u32(id));
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        false,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    Some(system.process(pid)?.start_time())
}

impl Group {
    pub(super) fn spawn(command: &mut Command) -> std::io::Result<(Child, Group)> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let child = command.spawn()?;
        let group = Group { id: child.id(), started: start_time(child.id()) };
        Ok((child, group))
    }

    pub(super) fn kill(self) {
        #[cfg(unix)]
        if let Some(group) = rustix::process::Pid::from_raw(self.id as i32) {
            _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
        #[cfg(windows)]
        drop(Command::new("taskkill").args(["/T", "/F", "/PID", &self.id.to_string()]).output());
    }

    /// Ends a group that a killed run left behind.
    pub fn kill_if_alive(self) {
        if self.started.is_some() && start_time(self.id) == self.started {
            self.kill();
        }
    }
}
