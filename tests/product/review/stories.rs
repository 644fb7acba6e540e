//! One random story, played through each front end. All must come to the same review and the same briefs, and an
//! approval's brief must hold only what was shown, for as long as the approval stands.
//!
//! `PLANX_STORIES=N` plays more of them.

use super::*;
use crate::hooks::mcp::Client;
use planx::plan::LineRange;
use regex::Regex;

const STEPS: usize = 22;

#[derive(Debug, Clone, Copy, PartialEq)]
enum FrontEnd {
    CommandLine,
    Terminal,
    /// The person is in the browser, and their agent uses MCP.
    Browser,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Step {
    Comment,
    Praise,
    StrikeOut,
    Note,
    Reply,
    Resolve,
    Reopen,
    Reword,
    Delete,
    Edit,
    Approve,
    Withdraw,
    SendBack,
    Pin,
    SecondTab,
    AgentReplies,
    AgentComments,
    AgentRevises,
    AgentMarksTask,
    ColleagueComments,
    ColleagueReplies,
    ColleagueApproves,
    ColleaguePins,
}

use Step::*;

#[rustfmt::skip]
const CHOICES: &[Step] = &[
    Comment, Comment, Praise, StrikeOut, Note, Reply, Resolve, Reopen, Reword, Delete, Edit, Approve, Approve, Approve,
    Withdraw, SendBack, Pin, SecondTab, AgentReplies, AgentReplies, AgentComments, AgentRevises, AgentRevises,
    AgentMarksTask, ColleagueComments, ColleagueReplies, ColleagueApproves, ColleaguePins,
];

/// The brief of a standing approval, from just after it was given.
struct Approved {
    version: Value,
    brief: String,
}

struct Player<'a> {
    s: &'a Repo,
    workspace: &'a Workspace,
    front_end: FrontEnd,
    review: Session<'a>,
    mcp: Option<Client>,
    random: fastrand::Rng,
    /// Every comment's id, in the order that they were written.
    comments: Vec<String>,
    approved: Option<Approved>,
}

impl Player<'_> {
    fn text(&self) -> String {
        self.s.px("show p latest").ok()
    }

    /// A line with prose on it, from 1.
    fn some_line(&mut self) -> u32 {
        let text = self.text();
        let prose = text.lines().zip(1..).filter(|(line, _)| line.starts_with("Step"));
        self.random.choice(Vec::from_iter(prose)).map_or(1, |(_, number)| number)
    }

    fn some_comment(&mut self) -> String {
        self.random.choice(&self.comments).cloned().unwrap_or("none".into())
    }

    /// Sends one command as the person. Returns the id that it gives, or None if it was refused.
    fn person(&mut self, command: Command, line: &str) -> Option<String> {
        if self.front_end == FrontEnd::CommandLine {
            let ran = self.s.px(&format!("{line} --json"));
            let id = serde_json::from_str::<Value>(&ran.out).ok()?["id"].as_str().unwrap_or("").to_owned();
            return Some(id);
        }
        self.review.refresh().unwrap();
        self.review.run_on("latest", command).ok().map(|outcome| outcome.id.unwrap_or_default())
    }

    /// A terminal review's comments are shared only once it has ended.
    fn end_review(&mut self) {
        self.review.refresh().unwrap();
        self.review.finish(&self.review.plan.latest().clone(), false).unwrap();
    }

    fn comment(&mut self, words: &str, label: Option<&str>, line: Option<u32>) {
        let anchor = line.map(|line| Anchor::lines(LineRange(line, line)));
        let flags = line.map_or(String::new(), |line| format!("--lines {line}"))
            + &label.map_or(String::new(), |label| format!(" --label {label}"));
        let command = Command::Comment { text: words.into(), label: label.map(String::from), anchor };
        let id = self.person(command, &format!("comment p latest {flags} -m {words}"));
        self.comments.push(id.unwrap());
    }

    fn approve(&mut self, words: &str) {
        let text = self.text();
        let own_praise = self.s.value("comments p").as_array().unwrap().iter().fold(String::new(), |all, thread| {
            let is_own_praise = thread["label"] == "looks-good" && thread["author"] == "dev";
            if is_own_praise { all + &thread.to_string() } else { all }
        });
        let summary = if self.front_end == FrontEnd::CommandLine {
            self.s.px(&format!("approve p latest -m {words}")).ok()
        } else {
            self.review.refresh().unwrap();
            approve_on_screen(&mut self.review, "latest", words).describe()
        };
        let shown = [&text, &summary, &own_praise, words].join("\n");
        let brief = self.s.build_brief();
        for found in Regex::new(r"Words\d+x").unwrap().find_iter(&brief) {
            assert!(shown.contains(found.as_str()), "{} was never shown:\n{shown}\n{brief}", found.as_str());
        }
        self.approved = Some(Approved { version: self.s.approved(), brief });
    }

    fn agent(&mut self, tool: &str, arguments: Value, line: &str) -> Option<String> {
        let answer = match &mut self.mcp {
            Some(client) => client.try_call(tool, arguments)?,
            None => self.s.agent().px(&format!("{line} --json")).out,
        };
        Some(serde_json::from_str::<Value>(&answer).ok()?["id"].as_str()?.into())
    }

    fn colleague(&mut self, line: &str) -> Option<String> {
        self.end_review();
        let mut id = None;
        self.s.colleague(|bob| {
            let answer = serde_json::from_str::<Value>(&bob.px(&format!("{line} --json")).out).unwrap_or_default();
            id = answer["id"].as_str().map(String::from);
        });
        id
    }

    fn play(&mut self, step: Step, words: &str) {
        let line = self.some_line();
        let to = self.some_comment();
        let text = words.to_owned();
        match step {
            Comment => self.comment(words, None, Some(line)),
            Praise => self.comment(words, Some("looks-good"), Some(line)),
            StrikeOut => self.comment(words, Some("remove"), Some(line)),
            Note => self.comment(words, None, None),
            Reply => {
                let resolve = self.random.bool();
                let typed = format!("reply p {to} -m {words} {}", if resolve { "--resolve" } else { "" });
                self.person(Command::Reply { to, text, resolve }, &typed);
            }
            Resolve => _ = self.person(Command::Resolve { to: to.clone() }, &format!("resolve p {to}")),
            Reopen => _ = self.person(Command::Reopen { to: to.clone() }, &format!("resolve p {to} --reopen")),
            Reword => {
                _ = self.person(Command::Reword { to: to.clone(), text }, &format!("comment p --edit {to} -m {words}"))
            }
            Delete => _ = self.person(Command::Delete { to: to.clone() }, &format!("comment p --delete {to}")),
            // The command line has no way to edit, so it borrows a review for this.
            Edit => {
                self.review.refresh().unwrap();
                let extent = Extent::Lines(LineRange(line, line));
                self.review.run_on("latest", edit(extent, &format!("Step {words} is by hand."))).unwrap();
                self.end_review();
            }
            Approve => self.approve(words),
            Withdraw => _ = self.person(Command::Withdraw, "approve p latest --withdraw"),
            SendBack if self.front_end == FrontEnd::CommandLine => _ = self.s.px("handoff p latest revise"),
            SendBack => {
                self.review.refresh().unwrap();
                if self.review.asks_for_changes(&self.review.plan.latest().clone()).unwrap() {
                    self.review.run_on("latest", Command::RequestChanges).unwrap();
                }
            }
            Pin => _ = self.s.px(&format!("context add p --note {words}")).ok(),
            SecondTab => {
                self.end_review();
                let command = comment(Extent::Lines(LineRange(line, line)), words);
                let outcome = open(self.workspace, Saving::EventsAtOnce).run_on("first", command);
                self.comments.push(outcome.unwrap().id.unwrap());
            }
            AgentReplies => {
                let arguments = json!({"plan_id": "p", "comment_id": to, "text": words});
                self.agent("reply", arguments, &format!("reply p {to} -m {words}"));
            }
            AgentComments => {
                self.end_review();
                let arguments = json!({"plan_id": "p", "version": "latest", "text": words});
                let id = self.agent("comment", arguments, &format!("comment p latest -m {words}"));
                self.comments.push(id.unwrap());
            }
            AgentRevises => {
                let before = self.text();
                let old = before.lines().nth(line as usize - 1).unwrap();
                self.s.revise(&before.replace(old, &old.replace('.', &format!(" {words}."))));
            }
            AgentMarksTask => {
                self.end_review();
                self.agent("done", json!({"plan_id": "p", "task": 1}), "done p 1");
            }
            ColleagueComments => {
                let id = self.colleague(&format!("comment p latest --lines {line} -m {words}"));
                self.comments.push(id.unwrap());
            }
            ColleagueReplies => _ = self.colleague(&format!("reply p {to} -m {words}")),
            ColleagueApproves => _ = self.colleague(&format!("approve p latest -m {words}")),
            ColleaguePins => _ = self.colleague(&format!("context add p --note {words}")),
        }
    }

    /// A task's mark is the one thing that a builder is told of afterwards, as a claim.
    #[track_caller]
    fn check_approval(&mut self, story: &str) {
        let without_claims =
            |brief: &str| Regex::new(r" \(claimed[^)]*\)").unwrap().replace_all(brief, "").into_owned();
        let version = self.s.approved();
        if version.is_null() {
            self.approved = None;
            return;
        }
        let approved = self.approved.as_ref().unwrap_or_else(|| panic!("an approval came back in {story}"));
        assert_eq!(version, approved.version, "{story}");
        assert_eq!(without_claims(&self.s.build_brief()), without_claims(&approved.brief), "{story}");
    }

    /// All that can be asked of the review, with random ids and times taken out.
    fn outcome(&self) -> String {
        let asked = ["comments p", "status p", "revise p latest", "execute p latest --no-mark"];
        let mut all = asked.map(|line| self.s.px(line).ok()).concat();
        for (id, number) in self.comments.iter().zip(1..) {
            all = all.replace(id, &format!("#{number}"));
        }
        Regex::new("[0-9a-f]{12}").unwrap().replace_all(&all, "REPLY").into()
    }
}

fn outcomes(seed: u64, front_end: FrontEnd) -> Vec<(Step, String)> {
    let s = Repo::new();
    let steps: String = (1..=30).map(|n| format!("Step {n} does its own part of the work.\n\n")).collect();
    s.px("rm p --purge --yes").ok();
    s.capture(&format!("# Story\n\n{steps}- [ ] First\n- [ ] Second\n"), &["--name", "p"]);
    let workspace = s.workspace();
    let saving = if front_end == FrontEnd::Terminal { Saving::AtTheEnd } else { Saving::EventsAtOnce };
    let mut player = Player {
        s: &s,
        workspace: &workspace,
        front_end,
        review: open(&workspace, saving),
        mcp: (front_end == FrontEnd::Browser).then(|| Client::start(&s, "claude-code")),
        random: fastrand::Rng::with_seed(seed),
        comments: Vec::new(),
        approved: None,
    };
    let mut outcomes = Vec::new();
    for n in 0..STEPS {
        let step = *player.random.choice(CHOICES).unwrap();
        player.play(step, &format!("Words{n}x"));
        player.check_approval(&format!("story {seed}, step {n}, {step:?}, {front_end:?}"));
        outcomes.push((step, player.outcome()));
    }
    outcomes
}

#[test]
fn every_front_end_tells_the_same_story_and_an_approval_keeps_its_brief() {
    let stories = std::env::var("PLANX_STORIES").map_or(3, |count| count.parse().unwrap());
    for seed in 0..stories {
        let expected = outcomes(seed, FrontEnd::CommandLine);
        for front_end in [FrontEnd::Terminal, FrontEnd::Browser] {
            for (n, (found, expected)) in outcomes(seed, front_end).iter().zip(&expected).enumerate() {
                let difference = similar::TextDiff::from_lines(&expected.1, &found.1).unified_diff().to_string();
                assert!(found == expected, "story {seed}, step {n}, {:?}, {front_end:?}:\n{difference}", found.0);
            }
        }
    }
}
