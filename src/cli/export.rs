use super::Context;
use crate::api::show::{ExportedFile, Text};
use crate::exchange::export::{self, Export, link, obsidian};
use crate::problem::usage;
use crate::web;
use anyhow::{Context as _, Result};
use std::path::PathBuf;

/// Past this, some chat programs cut a message short.
const CHAT_LIMIT: usize = 2000;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// The plan's Markdown
    Md,
    /// One page with the version and its threads, in which anyone can comment
    Html,
    /// A note in your vault
    Obsidian,
    /// The plan and its comments, inside a URL
    Link,
    /// The empty page that shows links in a browser, to host anywhere; it takes no ID
    Viewer,
}

/// Write a plan as Markdown, a page, a link or an Obsidian note
#[derive(clap::Args)]
#[command(after_help = "Examples:
  planx export rate-limit --format html --out plan.html
  planx export rate-limit approved --format md --review")]
pub struct Args {
    /// A plan's id, or a unique part of it
    id: Option<String>,
    #[arg(value_name = "VER", default_value = "latest")]
    version: String,
    /// [default: html if the file is named .html, else md]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write over a file that is not an earlier export
    #[arg(long)]
    force: bool,
    /// The file to write; for obsidian, the folder [default: standard output, or your vault]
    #[arg(short, long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// With md and obsidian, add the threads
    #[arg(long)]
    review: bool,
    /// Include earlier versions, their resolved threads, and quotes of their words
    #[arg(long)]
    history: bool,
    /// Export it even if it holds what looks like a credential
    #[arg(long)]
    allow_secrets: bool,
}

impl Args {
    /// Without --force, refuses to overwrite a file unless it is empty or an earlier export.
    fn check_out(&self, is_of_plan: impl Fn(&str) -> bool) -> Result<()> {
        let Some(path) = self.out.as_ref().filter(|path| path.is_file() && !self.force) else { return Ok(()) };
        let is_replaceable = |found: String| found.is_empty() || web::is_page(&found) || is_of_plan(&found);
        if std::fs::read_to_string(path).is_ok_and(is_replaceable) {
            return Ok(());
        }
        Err(usage(
            format!("{} exists, and is not an earlier export", path.display()),
            "name another file, or add --force",
        ))
    }

    fn write(&self, cx: &mut Context, text: &str) -> Result<()> {
        match &self.out {
            None if cx.json => cx.print_json(&Text { text }),
            None => cx.verbatim(text),
            Some(path) => {
                std::fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))?;
                cx.report(ExportedFile { path }, &format!("Wrote {}.", path.display()))
            }
        }
    }

    pub fn run(self, cx: &mut Context) -> Result<()> {
        if self.format == Some(Format::Viewer) {
            self.check_out(|_| false)?;
            return self.write(cx, &web::viewer());
        }
        let workspace = cx.workspace()?;
        let id = self.id.as_deref().ok_or_else(|| usage("no plan is named", "run `planx export ID`"))?;
        let (plan, version) = workspace.version(id, &self.version)?;
        let is_page =
            self.out.as_ref().and_then(|path| path.extension()).is_some_and(|kind| kind.eq_ignore_ascii_case("html"));
        self.check_out(|found| export::is_export_of(&workspace, &plan, found))?;
        let export =
            Export { plan: &plan, version: &version, history: self.history, allow_secrets: self.allow_secrets };
        match self.format.unwrap_or(if is_page { Format::Html } else { Format::Md }) {
            Format::Html => self.write(cx, &web::export(&workspace, export)?),
            Format::Link => {
                let link = link::export_link(&workspace, export, || web::link_view(&workspace, export))?;
                if link.len() > CHAT_LIMIT {
                    cx.warn(&format!("Warning: this link is long, at {} characters, and a chat program may cut it short. A file from --format html is safer.", link.len()));
                }
                self.write(cx, &(link + "\n"))
            }
            Format::Obsidian => {
                let path = obsidian::export_obsidian(&workspace, export, self.review, self.out.as_deref())?;
                cx.report(ExportedFile { path: &path }, &format!("Saved the note {}.", path.display()))
            }
            _ => self.write(cx, &export::export_markdown(&workspace, export, self.review)?),
        }
    }
}
