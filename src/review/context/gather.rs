//! Turning what a user names into pins, leaving out what is ignored or is not text.

use crate::document::MAX_PLAN_BYTES;
use crate::http;
use crate::plan::{Pin, PinKind};
use crate::problem::{failure, usage};
use crate::review::private_files::open_entries;
use crate::review::work_file::read_text;
use crate::review::{Pinned, Pins, describe_total};
use crate::text::digest;
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use ignore::DirEntry;
use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use url::Url;

const MAX_LAYOUT_LINES: usize = 2000;

#[derive(Default)]
pub struct Gathered {
    pub pins: Pins,
    /// Each thing left out, with the reason.
    pub skipped: Vec<String>,
}

impl Gathered {
    pub fn add(&mut self, pin: Pin, is_shared: bool) {
        self.pins.push(Pinned { content: pin.text.clone(), pin, is_shared, change: None });
    }

    /// A note is the user's own words, and is shared like a comment. Piped text can hold anything.
    pub fn add_text(&mut self, kind: PinKind, name: Option<&str>, text: &str, share: bool) {
        let name = name.map_or_else(|| format!("{}-{}", kind.label(), &digest(text.as_bytes())[..6]), String::from);
        self.add(Pin::of(kind, name, text.as_bytes()), share || kind == PinKind::Note);
    }

    pub fn describe(&self) -> String {
        let mut lines = vec![describe_total(&self.pins)];
        for skipped in self.skipped.iter().take(10) {
            lines.push(format!("Skipped {skipped}"));
        }
        if self.skipped.len() > 10 {
            lines.push(format!("Skipped {} more.", self.skipped.len() - 10));
        }
        if self.pins.iter().any(|pinned| !pinned.is_shared) {
            lines.push("Piped and URL text stays in this clone; --share would push it with the plan.".into());
        }
        lines.join("\n")
    }
}

pub(super) fn is_url(typed: &str) -> bool {
    typed.starts_with("http://") || typed.starts_with("https://")
}

fn is_plain(name: &str) -> bool {
    Path::new(name).components().all(|part| matches!(part, Component::Normal(part) if part != ".git"))
}

/// What a user typed, for a message: if it is a URL, without its user name and password. Either can be a secret.
fn without_login(typed: &str) -> String {
    let Some((scheme, rest)) = typed.split_once("://") else { return typed.into() };
    // A password with a `/` or `#` in it makes the URL unreadable, so then any `@` may end a login.
    let has_no_login = Url::parse(typed).is_ok_and(|url| url.username().is_empty() && url.password().is_none());
    match rest.rsplit_once('@') {
        Some((_, address)) if !has_no_login => format!("{scheme}://…@{address}"),
        _ => typed.into(),
    }
}

pub(super) fn fetch(url: &str) -> Result<Pin> {
    let get = || -> Result<String> {
        let response = http::get(url, std::time::Duration::from_secs(30))?;
        anyhow::ensure!(response.status().is_success(), "the server answered {}", response.status());
        let is_page = response.body().mime_type() == Some("text/html");
        let text = read_text(response.into_body().into_reader(), "its answer", "pin a page of text")?;
        Ok(if is_page { nanohtml2text::html2text(&text).replace("\r\n", "\n") } else { text })
    };
    let text = get().with_context(|| format!("cannot pin {}", without_login(url)))?;
    let name = Pin::name_for_url(url);
    let from = (name != url).then(|| url.into());
    Ok(Pin { from, ..Pin::of(PinKind::Url, name, text.as_bytes()) })
}

/// What a user typed, as a path from the top of the work tree. It need not exist.
pub fn path_from_top(workspace: &Workspace, typed: &str) -> Result<String> {
    let mut path = PathBuf::new();
    let joined = workspace.cwd.join(typed);
    for part in joined.components() {
        if part == Component::ParentDir {
            path.pop();
        } else {
            path.push(part);
        }
    }
    let inside = [path.clone(), dunce::canonicalize(&path).unwrap_or(path)]
        .into_iter()
        .find(|path| path.starts_with(workspace.top()));
    inside.map(|path| workspace.relative(&path)).ok_or_else(|| {
        usage(format!("{typed} is outside the work tree"), "name a path inside it; other text can be piped in")
    })
}

/// A place in the work tree that no symlink leads to or from, and that is not git's own.
fn plain_path(workspace: &Workspace, name: &str) -> Option<PathBuf> {
    let path = workspace.store.repo.work_tree()?.join(name);
    (is_plain(name) && dunce::canonicalize(&path).ok()? == path).then_some(path)
}

pub(crate) fn pinned_file(workspace: &Workspace, name: &str) -> Option<Vec<u8>> {
    let path = plain_path(workspace, name)
        .filter(|path| path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_PLAN_BYTES as u64))?;
    std::fs::read(path).ok()
}

/// The names of the files, sorted.
pub(crate) fn pinnable_under(workspace: &Workspace, root: &Path) -> Result<Vec<String>> {
    let root = root.to_owned();
    let entries = open_entries(&workspace.store.repo, move |path| path.starts_with(&root) || root.starts_with(path))?;
    let files = entries.iter().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    let mut names: Vec<String> = files.map(|entry| workspace.relative(entry.path())).collect();
    names.sort();
    Ok(names)
}

/// A pulled pin can name any path. This drops those that this user could not have pinned, so that they are
/// neither read nor named to an agent. One whose file is merely gone stays.
pub(super) fn keep_pinnable(workspace: &Workspace, pins: &mut Vec<(Pin, bool)>) -> Result<()> {
    let is_path = |pin: &Pin| pin.kind == PinKind::File || pin.kind == PinKind::Tree && pin.name != ".";
    let steps = |pin: &Pin| Path::new(&pin.name).ancestors().map(PathBuf::from).collect::<Vec<_>>();
    let wanted: HashSet<PathBuf> =
        pins.iter().filter(|(pin, _)| is_path(pin)).flat_map(|(pin, _)| steps(pin)).collect();
    if wanted.is_empty() {
        return Ok(());
    }
    let allowed: HashSet<PathBuf> = open_entries(&workspace.store.repo, move |path| wanted.contains(path))?
        .into_iter()
        .map(DirEntry::into_path)
        .collect();
    let is_open = |step: PathBuf| {
        let path = workspace.top().join(step);
        allowed.contains(&path) || path.symlink_metadata().is_err()
    };
    pins.retain(|(pin, _)| !is_path(pin) || is_plain(&pin.name) && steps(pin).into_iter().all(is_open));
    Ok(())
}

pub(super) fn layout(workspace: &Workspace, name: &str) -> Option<String> {
    let name = name.strip_prefix('.').filter(|rest| rest.is_empty()).unwrap_or(name);
    plain_path(workspace, name)?;
    let mut files = pinnable_under(workspace, name.as_ref()).ok()?;
    let more = files.len().checked_sub(MAX_LAYOUT_LINES).map(|more| format!("… and {more} more"));
    files.truncate(MAX_LAYOUT_LINES);
    Some(files.into_iter().chain(more).collect::<Vec<_>>().join("\n"))
}

/// `spec` is a file, a folder or a glob, from the top.
pub(super) fn gather_files(workspace: &Workspace, spec: &str, into: &mut Gathered) -> Result<()> {
    let glob = globset::GlobBuilder::new(spec)
        .literal_separator(true)
        .build()
        .ok()
        .filter(|_| !workspace.top().join(spec).exists());
    let is_literal = |part: &&str| glob.is_none() || !part.contains(['*', '?', '[', '{']);
    let mut names =
        pinnable_under(workspace, spec.split('/').take_while(is_literal).collect::<Vec<_>>().join("/").as_ref())?;
    if let Some(glob) = glob.map(|glob| glob.compile_matcher()) {
        names.retain(|name| Path::new(name).ancestors().any(|path| glob.is_match(path)));
    }
    if names.is_empty() && workspace.top().join(spec).exists() {
        into.skipped.push(format!("{spec}: it is ignored, empty or a link"));
    }
    for name in names {
        match pinned_file(workspace, &name).filter(|bytes| !bytes[..bytes.len().min(8000)].contains(&0)) {
            Some(bytes) => into
                .add(Pin { from: (name != spec).then(|| spec.into()), ..Pin::of(PinKind::File, name, &bytes) }, true),
            None => into.skipped.push(format!("{name}: it is binary, or over 8 MiB")),
        }
    }
    Ok(())
}

/// Adds a file, a folder, a glob or a URL; with `tree`, a folder's layout.
pub fn gather(workspace: &Workspace, typed: &str, tree: bool, share: bool, into: &mut Gathered) -> Result<()> {
    if is_url(typed) {
        return fetch(typed).map(|pin| into.add(pin, share));
    }
    let spec = path_from_top(workspace, typed)?;
    let before = into.pins.len() + into.skipped.len();
    workspace
        .store
        .repo
        .work_tree()
        .ok_or_else(|| failure("a bare repository has no files to pin", "run this in a checkout"))?;
    match layout_pin(workspace, &spec).filter(|_| tree) {
        Some(pinned) => into.pins.push(pinned),
        None => gather_files(workspace, &spec, into)?,
    }
    if into.pins.len() + into.skipped.len() == before {
        let typed = without_login(typed);
        Err(usage(format!("nothing matches {typed}"), "check the path; ignored files are never pinned"))
    } else {
        Ok(())
    }
}

fn layout_pin(workspace: &Workspace, spec: &str) -> Option<Pinned> {
    let layout = layout(workspace, spec)?;
    let pin = Pin::of(PinKind::Tree, if spec.is_empty() { "." } else { spec }, layout.as_bytes());
    Some(Pinned { pin, is_shared: true, change: None, content: Some(layout) })
}
