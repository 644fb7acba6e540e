//! Imports follow the layers in `docs/architecture.md`.

use std::{fs, path::Path};

#[test]
fn imports_point_only_downward() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let doc = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let rows =
        doc.lines().filter_map(|row| Some((row.split('|').nth(1)?.trim().parse::<u8>().ok()?, row.split('|').nth(2)?)));
    let layers: Vec<_> = rows.collect();
    let layer = |module: &str| layers.iter().find(|(_, names)| names.contains(&format!("`{module}`"))).expect(module).0;
    let (import, mut checked) = (regex::Regex::new(r"crate::(\w+)").unwrap(), 0);
    let front_ends = ["cli", "tui", "web", "mcp", "api"];
    let store = regex::Regex::new(r"crate::store\b|\.store\b[^(]").unwrap();
    for file in ignore::Walk::new(root.join("src"))
        .flatten()
        .filter(|file| file.path().extension().is_some_and(|kind| kind == "rs"))
    {
        let (text, path) =
            (fs::read_to_string(file.path()).unwrap(), file.path().strip_prefix(root.join("src")).unwrap());
        let own = path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        for used in import.captures_iter(&text).map(|found| found[1].to_owned()).filter(|used| used != own) {
            assert!(layer(&used) > layer(own), "{path:?} imports {used}");
            checked += 1;
        }
        let is_front_end = front_ends.contains(&own);
        assert!(!is_front_end || !store.is_match(&text), "{path:?} reaches the store");
        assert!(own == "git" || !text.contains("git2::"), "{path:?} uses git2");
        assert!(path.ends_with("yaml.rs") || !text.contains("serde_yaml::"), "{path:?} uses serde_yaml");
    }
    assert!(checked > 100);
}
