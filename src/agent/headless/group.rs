//! An agent's process group, which ends as a whole.

use serde::{Deserialize, Serialize};
use std::process::{Child, Command};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// A process group. It has its leader's start time, so that a later process with the same id is never taken for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Group {
    id: u32,
    started: Option<u64>,
}

fn start_time(id: u32) -> Option<u64> {
    let mut system = System::new().ok()?;
    let pid = Pid::from_u32(id);
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        false,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    Some(system.process(pid)?.start_time())
}

/// Ends an agent's process group when it is dropped or, on Unix, when planx dies in any way.
pub(super) struct Watchdog {
    pub group: Group,
    /// A shell that leads the group and waits on a pipe from planx. The system closes that pipe even after `kill -9`.
    leader: Option<Child>,
}

impl Watchdog {
    #[cfg(unix)]
    pub fn spawn(command: &mut Command) -> std::io::Result<(Child, Watchdog)> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"]).env_clear().process_group(0);
        let leader = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let watchdog = Watchdog { group: Group::led_by(&leader), leader: Some(leader) };
        let child = command.process_group(watchdog.group.id as i32).spawn()?;
        Ok((child, watchdog))
    }

    #[cfg(not(unix))]
    pub fn spawn(command: &mut Command) -> std::io::Result<(Child, Watchdog)> {
        let child = command.spawn()?;
        let group = Group::led_by(&child);
        Ok((child, Watchdog { group, leader: None }))
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.group.kill();
        if let Some(leader) = &mut self.leader {
            _ = leader.wait();
        }
    }
}

impl Group {
    fn led_by(leader: &Child) -> Group {
        Group { id: leader.id(), started: start_time(leader.id()) }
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
