//! What every command is given: the repository, and the way to print.

use super::Named;
use crate::agent;
use crate::plan::{MAX_COMMENT_BYTES, Plan, Version, check_length};
use crate::problem::{Fault, explain, failure, usage};
use crate::review::{DiffView, Message, delivery};
use crate::text::{safe_json, visible};
use crate::tui::{Departure, Screen, print};
use crate::workspace::Workspace;
use anyhow::Result;
use serde::Serialize;
use std::io::{self, BufWriter, IsTerminal, Read, Stdout, Write};
use std::path::PathBuf;

pub struct Context {
    pub json: bool,
    /// Whether to colour standard output.
    pub color: bool,
    /// Whether the user allows colour. A screen drawn on standard error goes by this.
    pub wants_color: bool,
    pub is_terminal: bool,
    pub out: BufWriter<Stdout>,
    pub exit_code: u8,
    dir: Option<PathBuf>,
}

impl Context {
    pub fn new(json: bool, no_color: bool, dir: Option<PathBuf>) -> Context {
        let is_terminal = io::stdout().is_terminal();
        let wants_color = !no_color && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        Context {
            json,
            color: is_terminal && wants_color,
            wants_color,
            is_terminal,
            out: BufWriter::with_capacity(1 << 16, io::stdout()),
            exit_code: 0,
            dir,
        }
    }

    pub fn dir(&self) -> &std::path::Path {
        self.dir.as_deref().unwrap_or(".".as_ref())
    }

    pub fn workspace(&self) -> Result<Workspace> {
        Workspace::open(self.dir())
    }

    /// For the commands that agents may run outside their sandbox.
    pub fn confined_workspace(&self) -> Result<Workspace> {
        if self.dir.is_some() && agent::in_any_agent() {
            return Err(usage(
                "an agent may not use -C or --dir with this command",
                "run it from inside the repository",
            ));
        }
        self.workspace()
    }

    /// Whether the output goes to a model, whose CLI cuts what is long. JSON is for programs, and stays whole.
    pub fn is_read_by_agent(&self) -> bool {
        !self.json && agent::in_agent()
    }

    /// Prints text. If an agent is reading and it is too long for one answer, it goes in files named after `owner`.
    pub fn tell(&mut self, workspace: &Workspace, owner: &str, text: &str) -> Result<()> {
        if self.is_read_by_agent() {
            return self.verbatim(&delivery::deliver(workspace, owner, &Message::of_lines(text))?);
        }
        self.verbatim(text)
    }

    pub fn is_interactive(&self) -> bool {
        !self.json && Screen::is_available()
    }

    /// The width to wrap at, on a terminal.
    pub fn width(&self) -> Option<u16> {
        if !self.is_terminal {
            return None;
        }
        let (width, _) = crossterm::terminal::size().ok()?;
        (width > 0).then_some(width)
    }

    pub fn print_json(&mut self, value: &impl Serialize) -> Result<()> {
        Ok(writeln!(self.out, "{}", safe_json(value)?)?)
    }

    pub fn print_view(&mut self, diff_view: &DiffView) -> Result<()> {
        let width = self.width();
        Ok(print::print(&mut self.out, diff_view, width, self.color)?)
    }

    /// Prints a line, with control and invisible characters shown as marks.
    pub fn say(&mut self, text: &str) -> Result<()> {
        Ok(writeln!(self.out, "{}", visible(text))?)
    }

    /// Prints text byte for byte, except to a terminal.
    pub fn verbatim(&mut self, text: &str) -> Result<()> {
        let text = if self.is_terminal { visible(text) } else { text.into() };
        Ok(self.out.write_all(text.as_bytes())?)
    }

    /// Prints `json` with --json, and otherwise `text`.
    pub fn report(&mut self, json: impl Serialize, text: &str) -> Result<()> {
        if self.json { self.print_json(&json) } else { self.say(text) }
    }

    pub fn warn(&self, text: &str) {
        _ = writeln!(io::stderr(), "{}", visible(text));
    }

    pub fn warn_all(&self, sentences: &[String]) {
        for sentence in sentences {
            self.warn(sentence);
        }
    }

    pub fn warn_of(&self, errors: &[anyhow::Error]) {
        for error in errors {
            self.warn(&format!("Warning: {}", explain(error)));
        }
    }

    /// Asks on the terminal. Without one, the answer must be given with --yes.
    pub fn confirm(&self, question: &str, yes: bool) -> Result<()> {
        if yes {
            return Ok(());
        }
        if !io::stdin().is_terminal() {
            return Err(usage(format!("this needs an answer: {question}"), "nothing was done; add --yes to go ahead"));
        }
        let mut answer = String::new();
        write!(io::stderr(), "{} [y/N] ", visible(question))?;
        io::stdin().read_line(&mut answer)?;
        anyhow::ensure!(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()), "cancelled; nothing was done");
        Ok(())
    }

    /// Runs a screen, and then does what it ended with.
    pub fn on_screen(&mut self, show: impl FnOnce(&mut Screen) -> Result<Departure>) -> Result<()> {
        let departure = show(&mut Screen::open(self.color)?)?;
        self.depart(departure)
    }

    pub fn depart(&mut self, departure: Departure) -> Result<()> {
        match departure {
            Departure::Quit(words) if !words.is_empty() => self.say(&words)?,
            Departure::Quit(_) | Departure::Back | Departure::Again => {}
            Departure::Launch(launch) => {
                let line = self.workspace().map_or(launch.line(), |workspace| launch.line_from(&workspace.cwd));
                self.warn(&format!("$ {line}"));
                self.exit_code = launch.run()?;
            }
            Departure::Paste(line) => {
                let is_copied = self.is_terminal && super::clipboard::copy(&line);
                self.warn(if is_copied {
                    "Paste this into your agent. It is on the clipboard."
                } else {
                    "Paste this into your agent."
                });
                self.say(&line)?;
            }
        }
        Ok(())
    }
}

impl Named {
    pub fn find(&self, workspace: &Workspace) -> Result<(Plan, Version)> {
        workspace.version(&self.id, &self.version)
    }
}

/// The value of `-m`, where `-` is standard input.
pub fn message(given: Option<&str>) -> Result<String> {
    if given != Some("-") {
        return Ok(given.unwrap_or_default().into());
    }
    let mut bytes = Vec::new();
    io::stdin().take(MAX_COMMENT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    check_length(&bytes)?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into()),
        _ => Err(failure("the comment is not valid text", "save it as UTF-8")),
    }
}

/// When a write fails, saves text that may exist nowhere else, and says where.
pub fn keep_text_on_failure<T>(text: &str, result: Result<T>) -> Result<T> {
    result.map_err(|error| {
        if text.is_empty() || Fault::of(&error) != Fault::Unwritable {
            return error;
        }
        let save = || -> Result<PathBuf> {
            let mut file = tempfile::Builder::new().prefix("planx-").suffix(".md").tempfile()?;
            file.write_all(text.as_bytes())?;
            Ok(file.keep()?.1)
        };
        match save() {
            Ok(path) => error.context(format!("nothing was stored, and your text is kept in {}", path.display())),
            Err(_) => error.context(format!("nothing was stored. This is your text:\n\n{text}\n\nThe cause")),
        }
    })
}
