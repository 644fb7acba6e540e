//! What Claude Code keeps on disk about its sessions.

use crate::agent::Vendor;
use crate::agent::headless::place::{find_transcript, records, settings_folder};
use serde::Deserialize;
use std::path::Path;

/// Each running Claude Code names its current session in `sessions/<pid>.json`.
pub fn live(settings_folder: &Path, pid: u32) -> Option<String> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Record {
        session_id: String,
    }
    let bytes = std::fs::read(settings_folder.join("sessions").join(format!("{pid}.json"))).ok()?;
    let record: Record = serde_json::from_slice(&bytes).ok()?;
    Some(record.session_id)
}

/// A resumed session counts its cost on from the last figure in its transcript. Its tokens start from zero.
pub fn cost_so_far(session: &str) -> Option<f64> {
    let transcript = find_transcript(&settings_folder(Vendor::Claude).join("projects"), session)?;
    records(&transcript, 0).filter(|record| record["type"] == "cost-state").last()?["totalCostUSD"].as_f64()
}
