use std::{fs, path::Path};

/// The text of a module's file, or of every file in its folder.
fn text(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| text(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path.with_extension("rs")).unwrap(),
    }
}

#[test]
fn each_module_uses_only_those_that_are_listed_before_it() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/render");
    let declared = |line: &'static str| line.trim_start_matches("pub(crate) ").strip_prefix("mod ")?.strip_suffix(';');
    let modules: Vec<_> = include_str!("mod.rs").lines().filter_map(declared).collect();
    assert!(modules.len() > 20);
    for (index, module) in modules.iter().enumerate() {
        let text = text(&folder.join(module));
        let words = text.split(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter));
        let used: Vec<_> = words.flat_map(|path| path.rsplit("::").skip(1)).collect();
        for later in modules[index + 1..].iter().filter(|later| !text.contains(&format!("mod {later};"))) {
            assert!(!used.contains(later), "{module} uses {later}");
        }
    }
}
