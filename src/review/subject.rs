//! What is under review: a set of files.

use crate::document::Document;
use crate::plan::FilePath;
use crate::problem::usage;
use crate::text::one_line;
use anyhow::Result;
use std::sync::Arc;

#[derive(Clone)]
pub struct SubjectFile {
    pub path: FilePath,
    pub document: Arc<Document>,
}

/// The files of one version, in reading order. Never empty.
#[derive(Clone)]
pub struct Subject {
    files: Vec<SubjectFile>,
}

impl Subject {
    /// A plan in format 1, or an annotated document.
    pub fn of_one(document: Arc<Document>) -> Subject {
        Subject { files: vec![SubjectFile { path: FilePath::default(), document }] }
    }

    pub fn files(&self) -> &[SubjectFile] {
        &self.files
    }

    pub fn file(&self, path: &FilePath) -> Result<&Arc<Document>> {
        if let Some(file) = self.files.iter().find(|file| file.path == *path) {
            return Ok(&file.document);
        }
        let paths: Vec<&str> = self.files.iter().map(|file| file.path.as_str()).collect();
        Err(usage(
            format!("this plan has no file `{}`", one_line(path.as_str(), 200)),
            format!("name one of its files: {}", paths.join(", ")),
        ))
    }

    /// Differs whenever any file's name or text does.
    pub fn digest(&self) -> String {
        let line =
            |file: &SubjectFile| format!("{} {}\n", crate::text::digest(file.document.text().as_bytes()), file.path);
        crate::text::digest(self.files.iter().map(line).collect::<String>().as_bytes())
    }
}
