use super::Context;
use anyhow::Result;
use std::io::Write;

/// Print a completion script for a shell
#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        // The generator panics on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::definition(), "planx", &mut script);
        Ok(cx.out.write_all(&script)?)
    }
}
