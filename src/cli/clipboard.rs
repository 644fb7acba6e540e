//! Putting a line on the clipboard.

use std::io::Write;
use std::process::{Command, Stdio};

/// On X11 and Wayland the clipboard needs an owner that outlives planx, which these programs leave behind.
const PROGRAMS: [&[&str]; 5] = [
    &["pbcopy"],
    &["wl-copy"],
    &["xclip", "-selection", "clipboard"],
    &["xsel", "--clipboard", "--input"],
    &["clip.exe"],
];

/// Says whether the system clipboard took it. If not, the terminal is asked to (OSC 52), which gives no answer.
pub fn copy(text: &str) -> bool {
    let through = |argv: &[&str]| {
        let mut command = Command::new(argv[0]);
        let mut child =
            command.args(&argv[1..]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?;
        _ = child.stdin.take()?.write_all(text.as_bytes());
        child.wait().ok()
    };
    let is_copied = PROGRAMS.iter().any(|argv| through(argv).is_some_and(|status| status.success()));
    if !is_copied {
        _ = crossterm::execute!(std::io::stdout(), crossterm::clipboard::CopyToClipboard::to_clipboard_from(text));
    }
    is_copied
}
