//! One round of a builder's work, and what it was not allowed to do.

use super::Runner;
use crate::agent::headless::{Access, Move, Place, Question};
use crate::problem::failure;
use crate::text::one_line;
use crate::workflow::prompts;
use anyhow::Result;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// How often in one round a builder is called again after it has asked to delete or rename files.
const MAX_FOLLOW_UPS: usize = 20;

#[derive(Default)]
pub struct Round {
    pub session: Option<String>,
    refused_writes: BTreeSet<String>,
    refused_moves: Vec<RefusedMove>,
    done_moves: Vec<Move>,
}

struct RefusedMove {
    request: Move,
    reason: String,
    /// It named a file that was not there, probably by a wrong path.
    was_missing: bool,
}

fn last_line(answer: &str, _: &str) -> Result<((), String), String> {
    Ok(((), answer.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("done").into()))
}

fn holds_a_file(path: &Path) -> bool {
    let mut entries = ignore::WalkBuilder::new(path).standard_filters(false).build().flatten();
    path.is_symlink() || entries.any(|entry| !entry.path().is_dir())
}

impl Round {
    /// Calls the builder until it asks for no more files to be deleted or renamed.
    pub fn run(
        runner: &Runner,
        worktree: &Path,
        prompt: &str,
        resume: Option<&str>,
        hear: &mut dyn FnMut(&str),
    ) -> Result<Round> {
        let builder = &runner.team.builder;
        let mover = builder.mover(Place { checkout: &runner.checkout, cwd: worktree })?;
        let prompt = if mover.is_some() { format!("{prompt}{}", prompts::MOVES) } else { prompt.into() };
        let mut round = Round { session: resume.map(String::from), ..Round::default() };
        let mut results = Vec::new();
        for _ in 0..=MAX_FOLLOW_UPS {
            let prompt = if results.is_empty() { prompt.clone() } else { prompts::after_moves(&prompt, &results) };
            let resume = round.session.as_deref().filter(|session| builder.can_resume(session));
            let question = Question { access: Access::Edit, resume, ..Question::reading(&prompt, worktree) };
            let mut said = String::new();
            let mut listen = |text: &str| {
                said += text;
                hear(text);
            };
            let ((), answer) = runner.ask(builder, question, &mut listen, &last_line)?;
            hear(&answer.text);
            round.session = answer.session;
            round.refused_writes.extend(answer.refused);

            let Some(mover) = &mover else { return Ok(round) };
            // A builder may make a request and then use a tool, so the request need not be in its answer.
            let mut requests = Move::all_in(&said);
            requests.extend(Move::all_in(&answer.text));
            let earlier = results.len();
            let mut tried = Vec::new();
            for request in requests {
                if round.done_moves.contains(&request) || tried.contains(&request) {
                    continue;
                }
                tried.push(request.clone());
                // The builder may have cleared the way for a request that was refused before.
                let refused_before = round.refused_moves.iter().position(|refused| refused.request == request);
                let result = match mover.perform(&request) {
                    Ok(()) => {
                        if let Some(index) = refused_before {
                            round.refused_moves.remove(index);
                        }
                        round.done_moves.push(request.clone());
                        format!("Done: {}", request.describe())
                    }
                    Err(_) if refused_before.is_some() => continue,
                    Err(reason) => {
                        let was_missing = !worktree.join(&request.from).exists();
                        round.refused_moves.push(RefusedMove {
                            request: request.clone(),
                            reason: reason.to_string(),
                            was_missing,
                        });
                        format!("Refused: {}, because {reason}", request.describe())
                    }
                };
                runner.log(super::Step::Remark(format!("  {result}")));
                results.push(result);
            }
            for quoted in Move::quoted_in(&answer.text) {
                let result = prompts::quoted_move(&quoted.describe());
                if !round.done_moves.contains(&quoted) && !results.contains(&result) {
                    runner.log(super::Step::Remark(format!("  {result}")));
                    results.push(result);
                }
            }
            if results.len() == earlier {
                return Ok(round);
            }
        }
        Err(failure("the builder keeps asking to delete or rename files", "`planx convo` shows all that it said"))
    }

    /// What was refused and not then done in another way. `changed` holds the paths that this round changed.
    pub fn refusals(&self, worktree: &Path, changed: &[String]) -> Vec<String> {
        let changed: BTreeSet<PathBuf> = changed.iter().map(|path| worktree.join(path)).collect();
        let mut refusals = Vec::new();
        for path in self.refused_writes.iter().map(|path| worktree.join(path)).collect::<BTreeSet<_>>() {
            if !changed.contains(&path) {
                refusals.push(format!("write {}", path.strip_prefix(worktree).unwrap_or(&path).display()));
            }
        }
        for RefusedMove { request, reason, was_missing } in &self.refused_moves {
            let source = worktree.join(&request.from);
            let has_arrived = request.to.as_ref().is_none_or(|to| holds_a_file(&worktree.join(to)));
            let is_uncorrected = *was_missing && !self.done_moves.iter().any(|done| done.is_about_same_name(request));
            if holds_a_file(&source) || !has_arrived || is_uncorrected {
                refusals.push(format!("{} ({reason})", request.describe()));
            }
        }
        refusals.iter().map(|refusal| one_line(refusal, 1000)).collect()
    }
}
