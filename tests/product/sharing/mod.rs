//! Sharing through a remote, recovery, and moving in.

mod doctor;
mod format;
mod format_local;
mod hosts;
mod identity;
mod import;
mod listing;
mod recovery;
mod secrets;
pub mod stress;
mod sync;
mod withdraw;

use crate::sandbox::Sandbox;
use serde_json::Value;

/// A bare remote, and one clone of it for each name.
fn team<const N: usize>(names: [&str; N]) -> (Sandbox, [Sandbox; N]) {
    let server = Sandbox::empty();
    server.git(&["init", "-q", "--bare", "-b", "main"]);
    let clone = |name| {
        let person = server.person(name);
        person.git(&["clone", "-q", server.dir.to_str().unwrap(), "."]);
        person
    };
    let clones = names.map(clone);
    (server, clones)
}

fn plan(title: &str, body: &str) -> String {
    format!("# {title}\n\n{body}\n")
}

fn new_plan(person: &Sandbox, name: &str) {
    person.capture(&plan(name, &format!("The first text of {name}.")), &["--name", name]);
}

fn revise(person: &Sandbox, id: &str, body: &str) -> Value {
    person.capture(&plan(id, body), &["--plan-id", id])
}

fn column(rows: &Value, key: &str) -> Vec<String> {
    let mut values: Vec<_> = rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap().to_owned()).collect();
    values.sort();
    values
}

fn ids(person: &Sandbox) -> Vec<String> {
    column(&person.json(&["list", "--archived"]), "id")
}

fn comments(person: &Sandbox, id: &str) -> Vec<String> {
    column(&person.json(&["comments", id]), "text")
}

fn refs(person: &Sandbox) -> Vec<String> {
    person.git(&["for-each-ref", "--format=%(refname)"]).lines().map(String::from).collect()
}

fn hook(repository: &Sandbox, path: &str, script: &str) {
    let name = path.replace('/', "-");
    repository.stub(&name, script);
    std::fs::create_dir_all(repository.dir.join(path).parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(repository.path("bin").join(name), repository.dir.join(path)).unwrap();
}
