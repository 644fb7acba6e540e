use super::Context;
use crate::api::pins::pins;
use crate::plan::{PinKind, check_length, tokens};
use crate::problem::usage;
use crate::review::context::{self, Gathered, gather};
use crate::review::work_file::read_text;
use crate::review::{Change, Pinned, describe_total};
use crate::text::{count, one_line, size};
use crate::workspace::Workspace;
use anyhow::Result;
use std::io::{IsTerminal, stdin};

/// Pin files, notes and other context to a plan, for its agents
#[derive(clap::Args)]
#[command(after_help = "Examples:
  planx context add rate-limit src/api \"tests/**/*.rs\"
  planx context add rate-limit --tree src --note \"Keep the public API\"
  cargo test 2>&1 | planx context add rate-limit --name failures")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Pin files, folders, globs, URLs, a note or piped text
    Add(Add),
    /// List what is pinned, with sizes
    #[command(alias = "list")]
    Ls { id: String },
    /// Unpin, by name, folder or number
    Rm {
        id: String,
        #[arg(required = true)]
        names: Vec<String>,
    },
    /// Pin everything anew, as it now is
    Update { id: String },
    /// Unpin everything
    Clear { id: String },
}

#[derive(clap::Args)]
struct Add {
    /// A plan's id, or a unique part of it
    id: String,
    /// Files, folders, globs and URLs; `-` or none for piped text
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Pin the names in a folder, not its files
    #[arg(long)]
    tree: bool,
    /// Pin a note
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    /// A name for the note or the piped text
    #[arg(long)]
    name: Option<String>,
    /// Push piped and URL text with the plan; it may hold secrets
    #[arg(long)]
    share: bool,
}

impl Add {
    fn gather(mut self, workspace: &Workspace) -> Result<Gathered> {
        let mut gathered = Gathered::default();
        match (self.paths.is_empty(), self.tree, &self.note) {
            (true, true, _) => self.paths.push(".".into()),
            (true, _, None) if stdin().is_terminal() => {
                return Err(usage("there is nothing to pin", "name a path or a URL, give --note, or pipe text in"));
            }
            (true, _, None) => self.paths.push("-".into()),
            _ => {}
        }
        for path in &self.paths {
            match path.as_str() {
                "-" => {
                    let text = read_text(stdin(), "the piped text", "name a path or a URL, or give --note")?;
                    gathered.add_text(PinKind::Text, self.name.as_deref(), &text, self.share)
                }
                path => gather::gather(workspace, path, self.tree, self.share, &mut gathered)?,
            }
        }
        if let Some(note) = &self.note {
            check_length(note)?;
            gathered.add_text(PinKind::Note, self.name.as_deref(), note, true);
        }
        Ok(gathered)
    }
}

/// One row of `planx context ls`.
fn describe_pin(number: usize, pinned: &Pinned) -> String {
    let pin = &pinned.pin;
    let bytes = size(pin.bytes);
    let token_count = count(tokens(pin.bytes) as usize, "token");
    let mut row = format!("{number:>4}  {:<5}{bytes:>9}{token_count:>15}  {}", pin.kind.label(), pin.name);
    if pin.kind == PinKind::Note
        && let Some(text) = &pin.text
    {
        row += &format!(": {}", one_line(text, 60));
    }
    match pinned.change {
        Some(Change::Deleted) => row += "  (deleted)",
        Some(_) => row += "  (changed)",
        None => {}
    }
    if !pinned.is_shared {
        row += "  (this clone only)";
    }
    row
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.workspace()?;
        let (Action::Add(Add { id, .. })
        | Action::Ls { id }
        | Action::Rm { id, .. }
        | Action::Update { id }
        | Action::Clear { id }) = &self.action;
        let id = workspace.resolve(id)?;
        let said = match self.action {
            Action::Add(add) => {
                let gathered = add.gather(&workspace)?;
                if cx.json {
                    cx.warn(&gathered.describe())
                } else {
                    cx.say(&gathered.describe())?
                }
                if gathered.pins.is_empty() {
                    return Err(usage("nothing was pinned", "ignored and binary files are left out"));
                }
                context::add_pins(&workspace, &id, gathered.pins)?;
                format!("Pinned to {id}.")
            }
            Action::Rm { names, .. } => {
                format!("Removed {}.", count(context::remove_pins(&workspace, &id, &names)?, "pin"))
            }
            Action::Clear { .. } => format!("Removed {}.", count(context::clear_pins(&workspace, &id)?, "pin")),
            Action::Update { .. } => format!("Updated. {}", context::update_pins(&workspace, &id)?.describe()),
            Action::Ls { .. } => {
                let pins = context::pins(&workspace, &id)?;
                let mut rows = Vec::new();
                for (index, pinned) in pins.iter().enumerate() {
                    rows.push(describe_pin(index + 1, pinned));
                }
                rows.push(describe_total(&pins));
                rows.join("\n")
            }
        };
        if cx.json { cx.print_json(&pins(&context::pins(&workspace, &id)?)) } else { cx.say(&said) }
    }
}
