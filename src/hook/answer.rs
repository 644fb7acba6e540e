//! Turning a review's verdict into the answer that an agent's plan-mode hook understands.

use crate::agent::hook::{ApprovalChannel, Proposal};
use crate::document::clean;
use crate::hook::Verdict;
use crate::review::{Brief, TextPlace, amendment, delivery, fits_one_answer};
use crate::workspace::Workspace;
use anyhow::Result;
use serde_json::Value;

/// None leaves the plan to the agent's own dialog.
pub fn hook_answer(workspace: &Workspace, proposal: &Proposal, verdict: Verdict) -> Result<Option<Value>> {
    match verdict {
        Verdict::Undecided => Ok(None),
        Verdict::Changes(brief) => {
            Ok(Some(proposal.deny(&delivery::deliver_brief(workspace, &for_author(brief, proposal))?)))
        }
        Verdict::Approved(brief) => {
            let said = approval_text(workspace, for_author(brief, proposal), proposal)?;
            proposal.allow(said.as_deref())
        }
    }
}

/// What goes with an approval. None if the agent's own proposal says it all.
fn approval_text(workspace: &Workspace, mut brief: Brief, proposal: &Proposal) -> Result<Option<String>> {
    let amended = brief.amended();
    let is_unamended = clean(&proposal.text).is_ok_and(|proposed| proposed == amended);
    let text = match proposal.approval_channel() {
        ApprovalChannel::Message | ApprovalChannel::PlanFile if is_unamended => return Ok(None),
        ApprovalChannel::Message => delivery::deliver_brief(workspace, &brief)?,
        _ if fits_one_answer(&amended) => amended,
        ApprovalChannel::PlanFile => {
            format!("{}\n{}", amendment::marked(&delivery::deliver_brief(workspace, &brief)?), brief.document.text())
        }
        ApprovalChannel::PlanInAnswer => {
            // The brief takes the place of the agent's own copy of the plan, so the agent is given another.
            if let TextPlace::Proposed { copy } = &mut brief.text_place {
                let folder = delivery::callers_folder(workspace);
                let path = folder.reading_file(brief.plan.id.as_str(), &brief.version.name());
                workspace.store.write_in(&folder, &path, brief.document.text())?;
                *copy = Some(path);
            }
            amendment::marked(&delivery::deliver_brief(workspace, &brief)?)
        }
    };
    Ok(Some(text))
}

/// The plan's author is not sent a text that it has just written.
fn for_author(mut brief: Brief, proposal: &Proposal) -> Brief {
    if brief.is_as_proposed(&proposal.text) {
        brief.text_place = TextPlace::Proposed { copy: None };
    }
    brief
}
