use super::Context;
use anyhow::{Context as _, Result};
use std::{fs, path::PathBuf};

/// Write the man pages
#[derive(clap::Args)]
pub struct Args {
    /// Where to write them, such as ~/.local/share/man/man1
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

/// Each page's file name and text.
pub fn pages() -> Result<Vec<(String, Vec<u8>)>> {
    let mut top = super::definition().disable_help_subcommand(true);
    top.build();
    let render = |command: &clap::Command| {
        let man = clap_mangen::Man::new(command.clone()).source("planx");
        let mut page = Vec::new();
        man.render(&mut page)?;
        Ok((man.get_filename(), page))
    };
    [&top].into_iter().chain(top.get_subcommands().filter(|command| !command.is_hide_set())).map(render).collect()
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let pages = pages()?;
        let cannot_write = || format!("cannot write to {}", self.folder.display());
        fs::create_dir_all(&self.folder).with_context(cannot_write)?;
        for (name, page) in &pages {
            fs::write(self.folder.join(name), page).with_context(cannot_write)?;
        }
        cx.say(&format!("Wrote {} pages to {}.", pages.len(), self.folder.display()))
    }
}
