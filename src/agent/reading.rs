//! How much of a file each agent shows its model in one call, as measured with the real CLIs.

use super::Vendor;

/// How much of a file an agent's own tools show its model in one call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ReadLimits {
    pub file_bytes: usize,
    /// Less than `file_bytes`.
    pub line_bytes: usize,
}

const UNKNOWN_AGENT: ReadLimits = ReadLimits { file_bytes: 7_500, line_bytes: 7_000 };

pub fn read_limits(vendor: Option<Vendor>) -> ReadLimits {
    vendor.map_or(UNKNOWN_AGENT, |vendor| vendor.facts().read_limits)
}
