//! Turning a review's verdict into the answer that an agent's plan-mode hook understands.

use super::{App, Verdict};
use crate::agent::hook::{ApprovalChannel, Proposal};
use crate::document::clean;
use crate::review::{Brief, TextPlace, amendment, fits_one_answer};
use anyhow::Result;
use serde_json::Value;

impl App {
    /// None leaves the plan to the agent's own dialog.
    pub fn hook_answer(&self, proposal: &Proposal, verdict: Verdict) -> Result<Option<Value>> {
        match verdict {
            Verdict::Undecided => Ok(None),
            Verdict::Changes(brief) => Ok(Some(proposal.deny(&self.deliver_brief(&for_author(brief, proposal))?))),
            Verdict::Approved(brief) => {
                let said = self.approval_text(for_author(brief, proposal), proposal)?;
                proposal.allow(said.as_deref())
            }
        }
    }

    /// What goes with an approval. None if the agent's own proposal says it all.
    fn approval_text(&self, mut brief: Brief, proposal: &Proposal) -> Result<Option<String>> {
        let amended = brief.amended();
        let is_unamended = clean(&proposal.text).is_ok_and(|proposed| proposed == amended);
        let text = match proposal.approval_channel() {
            ApprovalChannel::Message | ApprovalChannel::PlanFile if is_unamended => return Ok(None),
            ApprovalChannel::Message => self.deliver_brief(&brief)?,
            _ if fits_one_answer(&amended) => amended,
            ApprovalChannel::PlanFile => {
                format!("{}\n{}", amendment::marked(&self.deliver_brief(&brief)?), brief.document.text())
            }
            ApprovalChannel::PlanInAnswer => {
                // The brief takes the place of the agent's own copy of the plan, so the agent is given another.
                if let TextPlace::Proposed { copy } = &mut brief.text_place {
                    let folder = self.callers_folder();
                    let path = folder.reading_file(brief.plan.id.as_str(), &brief.version.name());
                    self.store.write_in(&folder, &path, brief.document.text())?;
                    *copy = Some(path);
                }
                amendment::marked(&self.deliver_brief(&brief)?)
            }
        };
        Ok(Some(text))
    }
}

/// The plan's author is not sent a text that it has just written.
fn for_author(mut brief: Brief, proposal: &Proposal) -> Brief {
    if brief.is_as_proposed(&proposal.text) {
        brief.text_place = TextPlace::Proposed { copy: None };
    }
    brief
}
