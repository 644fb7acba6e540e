//! What each tool is given.

use crate::plan::{Plan, Version};
use crate::problem::usage;
use crate::review::session::{Command, Outcome, Session};
use crate::workspace::Workspace;
use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

/// Models give `3` as readily as `"v3"`, so both are read. The schema asks for a string, which every vendor accepts.
#[derive(Deserialize, Clone)]
#[serde(untagged)]
pub enum Word {
    Text(String),
    Number(u32),
    Pair(u32, u32),
}

impl From<Word> for String {
    fn from(word: Word) -> String {
        match word {
            Word::Text(text) => text,
            Word::Number(n) => n.to_string(),
            Word::Pair(first, last) => format!("{first}-{last}"),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Named {
    /// A plan's id, or a unique part of it
    #[serde(alias = "planId", alias = "id")]
    plan_id: String,
    /// Such as v3, latest or approved
    #[schemars(with = "String")]
    version: Word,
}

impl Named {
    pub fn find(&self, workspace: &Workspace) -> Result<(Plan, Version)> {
        workspace.version(&self.plan_id, &String::from(self.version.clone()))
    }

    pub fn run(&self, workspace: &Workspace, command: Command) -> Result<Outcome> {
        Session::briefly(workspace, &self.plan_id)?.run_on(&String::from(self.version.clone()), command)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Show {
    /// A plan's id, or a unique part of it
    #[serde(alias = "planId", alias = "id")]
    plan_id: Option<String>,
    /// Such as v3, latest or approved
    #[schemars(with = "Option<String>")]
    version: Option<Word>,
    /// The path of a file that an answer listed, in place of the other two
    pub part: Option<String>,
}

impl Show {
    pub fn find(&self, workspace: &Workspace) -> Result<(Plan, Version)> {
        let (Some(id), Some(version)) = (&self.plan_id, self.version.clone()) else {
            return Err(usage("nothing is named to show", "give `plan_id` and `version`, or `part`"));
        };
        workspace.version(id, &String::from(version))
    }
}

// A misspelt `plan_id` would make a new plan.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Capture {
    /// The whole plan, in Markdown
    pub text: Option<String>,
    /// A file in the work tree or the temporary directory, in place of `text`
    pub file: Option<String>,
    /// The plan to add a version to; leave it out for a new plan
    #[serde(alias = "planId", alias = "id")]
    pub plan_id: Option<String>,
    /// The version that this one revises
    #[schemars(with = "Option<String>")]
    pub parent: Option<Word>,
    /// The title, if not the plan's first heading
    pub title: Option<String>,
    /// The id for a new plan
    pub name: Option<String>,
    /// What changed
    pub note: Option<String>,
    /// Store it as this named alternative
    pub branch: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct List {
    /// Archived plans too
    #[serde(default)]
    pub archived: bool,
}

#[derive(Deserialize, JsonSchema)]
pub struct Revise {
    #[serde(flatten)]
    pub named: Named,
    /// Put the text in .planx/, to edit in place and capture as `file`
    #[serde(default)]
    pub to_file: bool,
}

#[derive(Deserialize, JsonSchema)]
pub struct Comment {
    #[serde(flatten)]
    pub named: Named,
    #[serde(alias = "message")]
    pub text: String,
    /// Such as 12 or 12-14; leave it out for the whole plan
    #[schemars(with = "Option<String>")]
    pub lines: Option<Word>,
    /// Such as question, verify or needs-tests
    pub label: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Reply {
    #[serde(alias = "id")]
    pub plan_id: String,
    /// The comment's id, as the brief gives it
    #[serde(alias = "comment")]
    pub comment_id: String,
    #[serde(alias = "message")]
    pub text: String,
    /// Resolve the comment too
    #[serde(default)]
    pub resolve: bool,
}

#[derive(Deserialize, JsonSchema)]
pub struct Latest {
    /// A plan's id, or a unique part of it
    #[serde(alias = "planId", alias = "id")]
    plan_id: String,
    /// The latest if left out
    #[schemars(with = "Option<String>")]
    version: Option<Word>,
}

impl Latest {
    pub fn find(&self, workspace: &Workspace) -> Result<(Plan, Version)> {
        workspace.version(&self.plan_id, &self.version.clone().map_or("latest".into(), String::from))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Done {
    #[serde(flatten)]
    pub named: Latest,
    /// The task's number, from 1
    pub task: usize,
}
