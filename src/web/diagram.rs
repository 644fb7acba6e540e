//! Drawing Mermaid diagrams, offline.

use anyhow::Result;
use std::process::{Command, Stdio};
use std::time::Duration;

const MAX_BYTES: usize = 32 << 10;
const PATIENCE: Duration = Duration::from_secs(5);

/// The diagram as SVG. `planx mermaid` calls it, and is what the rest of planx calls.
pub fn draw(code: &str) -> Result<String> {
    let mut options = mermaid_rs_renderer::RenderOptions::default();
    options.layout.fast_text_metrics = true;
    mermaid_rs_renderer::render_with_options(code, options)
}

/// Draws in a process of its own, because a pulled plan's diagram may take any time, or crash the library.
pub fn draw_apart(code: &str) -> Option<Vec<u8>> {
    use std::io::{Read, Write};
    let code = Some(code.to_owned()).filter(|code| code.len() <= MAX_BYTES)?;
    let mut command = Command::new(std::env::current_exe().ok()?);
    let mut child =
        command.arg("mermaid").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let ((sender, drawn), mut input, mut output) =
        (std::sync::mpsc::channel(), child.stdin.take()?, child.stdout.take()?);
    std::thread::spawn(move || {
        let mut svg = Vec::new();
        _ = input.write_all(code.as_bytes());
        drop(input);
        _ = output.read_to_end(&mut svg).map(|_| sender.send(svg));
    });
    let svg = drawn.recv_timeout(PATIENCE).ok().filter(|svg| !svg.is_empty());
    _ = child.kill();
    _ = child.wait();
    svg
}
