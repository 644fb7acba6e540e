//! Drawing Mermaid diagrams, offline.

use anyhow::Result;

const MAX_BYTES: usize = 32 << 10;

/// The diagram as SVG. `planx mermaid` calls it, and is what the rest of planx calls.
pub fn draw(code: &str) -> Result<String> {
    let mut options = mermaid_rs_renderer::RenderOptions::default();
    options.layout.fast_text_metrics = true;
    mermaid_rs_renderer::render_with_options(code, options)
}

pub fn draw_in_subprocess(code: &str) -> Option<Vec<u8>> {
    if code.len() > MAX_BYTES {
        return None;
    }
    super::subprocess::run(&["mermaid"], code)
}
