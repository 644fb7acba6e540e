//! How much of a file each agent shows its model in one call, as measured with the real CLIs.

use super::Vendor;
use crate::review::ReadLimits;

pub fn read_limits(vendor: Option<Vendor>) -> ReadLimits {
    match vendor {
        // Its file tool refuses more than 25,000 tokens, and its shell keeps 30,000 characters.
        Some(Vendor::Claude) => ReadLimits { file_bytes: 24_000, line_bytes: 20_000 },
        // It reads through its shell, which keeps 10,000 bytes for a model that Codex does not know.
        Some(Vendor::Codex) => ReadLimits { file_bytes: 9_500, line_bytes: 9_000 },
        // Its file tool cuts a line at 2,000 characters, and its shell keeps 40,000.
        Some(Vendor::Gemini) => ReadLimits { file_bytes: 32_000, line_bytes: 1_990 },
        None => ReadLimits { file_bytes: 7_500, line_bytes: 7_000 },
    }
}
