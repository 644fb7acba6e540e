//! The loop as a pure state machine. Its position is read from git, so a run can be taken up at any point.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aggregation {
    #[default]
    AnyRejects,
    AllReject,
    /// A tie revises.
    Majority,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rules {
    pub aggregation: Aggregation,
    /// One reviewer at a time, stopping as soon as the plan must be revised.
    pub sequential: bool,
    pub max_rounds: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Position {
    pub has_plan: bool,
    /// A person asked for changes to the latest version.
    pub is_declined: bool,
    /// For each reviewer, whether it approved the latest version.
    pub verdicts: Vec<Option<bool>>,
    /// The reviewers that gave no usable answer on it.
    pub failed: Vec<usize>,
    /// The round that the latest version is in, from 1. It is 0 if an earlier run finished reviewing it.
    pub round: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Approved,
    Limit,
    Failed,
    Stopped,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum NextAction {
    Plan,
    Review(Vec<usize>),
    Revise,
    End(Outcome),
}

impl Rules {
    /// Whether these rejections send the plan back, whatever the other reviewers say.
    fn must_revise(&self, verdicts: &[Option<bool>]) -> bool {
        let rejections = verdicts.iter().filter(|verdict| **verdict == Some(false)).count();
        match self.aggregation {
            Aggregation::AnyRejects => rejections > 0,
            Aggregation::AllReject => rejections == verdicts.len(),
            Aggregation::Majority => rejections * 2 >= verdicts.len(),
        }
    }

    pub fn next(&self, at: &Position) -> NextAction {
        let must_revise = self.must_revise(&at.verdicts);
        let mut waiting: Vec<usize> =
            (0..at.verdicts.len()).filter(|n| at.verdicts[*n].is_none() && !at.failed.contains(n)).collect();
        if self.sequential {
            waiting.truncate(if must_revise { 0 } else { 1 });
        }
        if !at.has_plan {
            return NextAction::Plan;
        }
        if at.is_declined {
            return NextAction::Revise;
        }
        if !waiting.is_empty() {
            return NextAction::Review(waiting);
        }
        if must_revise {
            return if at.round < self.max_rounds { NextAction::Revise } else { NextAction::End(Outcome::Limit) };
        }
        // A reviewer that failed has not approved.
        NextAction::End(if at.failed.is_empty() { Outcome::Approved } else { Outcome::Failed })
    }
}

#[cfg(test)]
mod tests {
    use super::{Aggregation::*, *};

    /// `y` approved, `n` rejected, `x` failed, `.` not asked yet.
    fn at(verdicts: &str, round: u32) -> Position {
        let failed = verdicts.match_indices('x').map(|(n, _)| n).collect();
        let verdicts = verdicts.chars().map(|c| "ny".find(c).map(|n| n == 1)).collect();
        Position { has_plan: true, is_declined: false, verdicts, failed, round }
    }

    fn rules(aggregation: Aggregation, sequential: bool) -> Rules {
        Rules { aggregation, sequential, max_rounds: 3 }
    }

    #[test]
    fn each_aggregation_decides_as_it_says() {
        for (verdicts, revises) in [
            ("yyy", [false; 3]),
            ("yyn", [true, false, false]),
            ("ynn", [true, false, true]),
            ("yn", [true, false, true]),
            ("nn", [true; 3]),
        ] {
            for (aggregation, revises) in [AnyRejects, AllReject, Majority].into_iter().zip(revises) {
                let expected = if revises { NextAction::Revise } else { NextAction::End(Outcome::Approved) };
                assert_eq!(rules(aggregation, false).next(&at(verdicts, 1)), expected, "{aggregation:?} {verdicts}");
            }
        }
    }

    #[test]
    fn only_reviewers_that_have_not_answered_are_called() {
        assert_eq!(rules(AnyRejects, false).next(&Position::default()), NextAction::Plan);
        assert_eq!(rules(AnyRejects, false).next(&at(".n.", 1)), NextAction::Review(vec![0, 2]));
        assert_eq!(rules(AnyRejects, true).next(&at("y..", 1)), NextAction::Review(vec![1]));
        assert_eq!(rules(AnyRejects, true).next(&at("n..", 1)), NextAction::Revise);
        assert_eq!(rules(Majority, true).next(&at("n..", 1)), NextAction::Review(vec![1]));
    }

    #[test]
    fn a_failure_is_never_an_approval() {
        for aggregation in [AnyRejects, AllReject, Majority] {
            for verdicts in ["x", "yx", "yyx"] {
                assert_eq!(rules(aggregation, false).next(&at(verdicts, 1)), NextAction::End(Outcome::Failed));
            }
        }
        assert_eq!(rules(AnyRejects, false).next(&at("nx", 1)), NextAction::Revise);
    }

    #[test]
    fn the_limit_ends_revising_but_a_person_can_always_decline() {
        let rules = rules(AnyRejects, false);
        assert_eq!(
            [2, 3].map(|round| rules.next(&at("n", round))),
            [NextAction::Revise, NextAction::End(Outcome::Limit)]
        );
        assert_eq!(rules.next(&at("y", 3)), NextAction::End(Outcome::Approved));
        assert_eq!(rules.next(&Position { is_declined: true, ..at("y", 3) }), NextAction::Revise);
    }
}
