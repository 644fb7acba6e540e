//! Listing the refs under a prefix. libgit2 parses every packed ref to list any, which in a repository of 50,000 tags
//! costs sixty times what git does, so the two files that hold refs are read here.

use super::{Repo, id};
use crate::plan::ObjectId;
use crate::problem::failure;
use anyhow::Result;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

/// The refs on the lines that start after `offset`.
fn packed_after(mut file: &File, offset: u64) -> io::Result<impl Iterator<Item = (String, ObjectId)>> {
    file.seek(SeekFrom::Start(offset))?;
    let lines = BufReader::new(file).split(b'\n').map_while(Result::ok).skip(usize::from(offset > 0));
    Ok(lines.filter_map(|line| {
        let (tip, name) = str::from_utf8(&line).ok()?.split_once(' ')?;
        Some((name.to_owned(), tip.parse().ok()?))
    }))
}

fn packed(path: &Path, prefix: &str) -> io::Result<Vec<(String, ObjectId)>> {
    let file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        file => file?,
    };
    let is_sorted = BufReader::new(&file)
        .lines()
        .next()
        .is_some_and(|header| header.is_ok_and(|header| header.contains(" sorted")));
    let mut low = 0;
    let mut high = file.metadata()?.len();
    while is_sorted && high - low > 8192 {
        let middle = low.midpoint(high);
        let is_before = packed_after(&file, middle)?.next().is_some_and(|(name, _)| name.as_str() < prefix);
        *if is_before { &mut low } else { &mut high } = middle;
    }
    let near = packed_after(&file, low)?
        .take_while(|(name, _)| !is_sorted || name.as_str() < prefix || name.starts_with(prefix));
    Ok(near.filter_map(|(name, tip)| Some((name.strip_prefix(prefix)?.into(), tip))).collect())
}

/// A ref that is packed and removed meanwhile is missed here, and found in packed-refs, which is read afterwards.
fn loose(dir: &Path, within: &str, found: &mut Vec<(String, ObjectId)>) {
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        let name = format!("{within}{}", entry.file_name().to_string_lossy());
        let mut tip = [0; 80];
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            loose(&entry.path(), &(name + "/"), found);
        } else if let Ok(length) = File::open(entry.path()).and_then(|mut file| file.read(&mut tip)) {
            let tip = str::from_utf8(&tip[..length]).ok().and_then(|tip| tip.trim_end().parse().ok());
            if let Some(tip) = tip
                && !name.ends_with(".lock")
            {
                found.push((name, tip));
            }
        }
    }
}

impl Repo {
    /// The refs under `prefix`, which ends in `/`, by the rest of their names, sorted.
    pub fn tips(&self, prefix: &str) -> Result<Vec<(String, ObjectId)>> {
        let unlisted = |cause: &str| failure(format!("cannot list {prefix}: {cause}"), "run `git fsck`");
        let mut tips = Vec::new();
        if self.has_reftable() {
            let listed =
                self.inner.references_glob(&format!("{prefix}*")).map_err(|error| unlisted(error.message()))?;
            tips.extend(
                listed
                    .flatten()
                    .filter_map(|found| Some((found.name().ok()?[prefix.len()..].into(), id(found.target()?)))),
            );
        } else {
            loose(&self.common_dir().join(prefix), "", &mut tips);
            let older =
                packed(&self.common_dir().join("packed-refs"), prefix).map_err(|error| unlisted(&error.to_string()))?;
            tips.splice(0..0, older);
        }
        Ok(BTreeMap::from_iter(tips).into_iter().collect())
    }
}
