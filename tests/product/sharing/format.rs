//! A repository in each released format opens whole, for ever.

use super::*;

#[test]
fn format_1_opens_whole() {
    let (person, dir) = (Sandbox::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/format-1"));
    person.git(&["fetch", "-q", &format!("{dir}/plans.bundle"), "refs/*:refs/*"]);
    let expected: Value = serde_json::from_slice(&std::fs::read(format!("{dir}/expected.json")).unwrap()).unwrap();
    let answers = expected.as_object().unwrap();
    assert!(answers.len() >= 10);
    for (command, answer) in answers {
        assert_holds(&person.json(&command.split(' ').collect::<Vec<_>>()), answer, command);
    }
    let findings = person.json(&["doctor"]);
    assert!(findings.as_array().unwrap().iter().all(|finding| finding["area"] != "notes"), "{findings}");
}

/// Later releases may add fields, and nothing else.
fn assert_holds(actual: &Value, expected: &Value, command: &str) {
    match (actual, expected) {
        (_, Value::Object(fields)) => fields.iter().for_each(|(key, value)| assert_holds(&actual[key], value, command)),
        (Value::Array(found), Value::Array(items)) if found.len() == items.len() => {
            found.iter().zip(items).for_each(|(found, item)| assert_holds(found, item, command));
        }
        _ => assert_eq!(actual, expected, "planx {command}"),
    }
}
