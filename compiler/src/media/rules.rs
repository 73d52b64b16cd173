//! Finding the import rules that apply to a file.

use std::collections::HashMap;

use audiograph_schema::ImportRule;

use crate::glob::{Glob, composed, normalise};

/// Import rules, ready to be asked about many files. Those that name one file, of which there may be thousands, are
/// looked up and not tried in turn.
pub struct Rules<'a> {
    all: &'a [ImportRule],
    by_file: HashMap<String, Vec<usize>>,
    patterns: Vec<(usize, Glob)>,
}

impl<'a> Rules<'a> {
    /// Later rules win.
    pub fn new(all: &'a [ImportRule]) -> Self {
        let mut rules = Self { all, by_file: HashMap::new(), patterns: Vec::new() };
        for (index, rule) in all.iter().enumerate() {
            if Glob::is_pattern(&rule.files) {
                rules.patterns.push((index, Glob::new(&rule.files)));
            } else {
                rules.by_file.entry(normalise(&rule.files)).or_default().push(index);
            }
        }
        rules
    }

    /// The indices of the rules that apply to `file`, in order.
    pub fn matching(&self, file: &str) -> Vec<usize> {
        let mut found = self.by_file.get(&*composed(file)).cloned().unwrap_or_default();
        found.extend(self.patterns.iter().filter(|(_, glob)| glob.matches(file)).map(|(index, _)| index));
        found.sort_unstable();
        found
    }

    /// What the rules at these indices say, as one rule that matches any file.
    pub fn merged(&self, indices: &[usize]) -> ImportRule {
        let mut merged = ImportRule::new("**");
        indices.iter().for_each(|&index| merged.merge(&self.all[index]));
        merged
    }
}

/// What all of `rules` say about a file, as one rule that matches any.
pub fn rule_for(file: &str, rules: &[ImportRule]) -> ImportRule {
    let rules = Rules::new(rules);
    rules.merged(&rules.matching(file))
}
