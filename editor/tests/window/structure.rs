//! Which of the editor's modules may know which, and how they name the schema.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

type Module = Vec<String>;

/// Each module's code, without its comments and tests.
fn read(path: &Path, module: Module, all: &mut BTreeMap<Module, String>) {
    for entry in fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()) {
        let name = entry.file_stem().unwrap().to_str().unwrap();
        let inner = module.iter().cloned().chain((name != "mod").then(|| name.into())).collect();
        if entry.is_dir() && name != "tests" {
            read(&entry, inner, all);
        } else if entry.is_file() {
            let text = fs::read_to_string(&entry).unwrap().replace('\r', "");
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            all.insert(inner, code.filter(|line| !line.trim_start().starts_with("//")).collect());
        }
    }
}

fn modules() -> BTreeMap<Module, String> {
    let mut all = BTreeMap::new();
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Vec::new(), &mut all);
    all
}

/// The paths that `code` spells from `crate` or `super`, made whole.
fn imports(module: &Module, code: &str) -> Vec<Module> {
    let mut found = Vec::new();
    for (root, base) in [("crate::", &[][..]), ("super::", &module[..module.len() - 1])] {
        for rest in code.split(root).skip(1) {
            let end = rest.find(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter)).unwrap_or(0);
            let (stem, after) = rest.split_at(end);
            let list = after.strip_prefix('{').and_then(|list| list.split('}').next()).unwrap_or_default();
            for leaf in list.split(',') {
                let steps = stem.split("::").chain(leaf.trim().split("::")).filter(|step| !step.is_empty());
                found.push(base.iter().cloned().chain(steps.map(String::from)).collect());
            }
        }
    }
    found
}

/// Pairs of modules in one folder, of which the first, or something inside it, imports the second.
fn neighbours() -> BTreeSet<(Module, Module)> {
    let (all, mut pairs) = (modules(), BTreeSet::new());
    for (module, code) in &all {
        for path in imports(module, code) {
            let shared = module.iter().zip(&path).take_while(|(a, b)| a == b).count();
            let pair = module.get(..=shared).zip(path.get(..=shared)).filter(|(_, to)| all.contains_key(*to));
            pairs.extend(pair.map(|(from, to)| (from.to_vec(), to.to_vec())));
        }
    }
    pairs
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let mut left = neighbours();
    assert!(left.contains(&(vec!["app".into()], vec!["panels".into()])));
    loop {
        let before = left.clone();
        left.retain(|(from, to)| before.iter().any(|it| it.0 == *to) && before.iter().any(|it| it.1 == *from));
        if left == before {
            break;
        }
    }
    assert_eq!(left, BTreeSet::new());
}

#[test]
fn a_panel_imports_neither_the_app_nor_another_panel() {
    let is_wrong = |(from, to): &(Module, Module)| match &to[..] {
        [top] => top == "app" && from[0] != "lib" || top == "panels" && from[0] != "app",
        [folder, _] => folder == "panels",
        _ => false,
    };
    assert_eq!(Vec::from_iter(neighbours().into_iter().filter(is_wrong)), []);
}

#[test]
fn fields_and_variants_are_named_by_the_schemas_constants() {
    for (module, code) in modules() {
        for start in [".field(\"", "Field(\"", ".get(\"", "variant() == \"", "variant() != \"", "type_name() == \""] {
            let by_string = code.split(start).skip(1).find(|rest| !rest.starts_with("empty.audiograph"));
            assert!(by_string.is_none(), "{} has {start}", module.join("::"));
        }
    }
}
