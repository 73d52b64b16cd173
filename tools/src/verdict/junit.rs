//! Results as JUnit XML: a suite for each scene, and a case for each expectation.

use std::fmt::Write;

use super::{Grade, Verdict};

/// The document. A scene that could not be rendered has the reason in place of a verdict.
pub fn document(scenes: &[(String, Result<&Verdict, String>)]) -> String {
    let (mut suites, mut totals) = (String::new(), [0; 4]);
    for (scene, outcome) in scenes {
        let (scene, mut cases) = (escape(scene), String::new());
        let mut case = |name: &str, line: usize, body: String| {
            let start =
                format!(r#"<testcase classname="{scene}" name="{}" file="{scene}" line="{line}""#, escape(name));
            let _ = writeln!(
                cases,
                "    {start}{}",
                if body.is_empty() { "/>".into() } else { format!(">{body}</testcase>") }
            );
        };
        let element = |tag: &str, text: &str| format!(r#"<{tag} message="{0}">{0}</{tag}>"#, escape(text));
        case("renders", 1, outcome.as_ref().err().map(|reason| element("error", reason)).unwrap_or_default());
        let findings = outcome.as_ref().map_or(&[][..], |verdict| &verdict.findings);
        for finding in findings {
            let body = match finding.grade {
                Grade::Passed => String::new(),
                Grade::MediaDiffers => element("skipped", &finding.measured),
                Grade::Failed => element("failure", &finding.sentence()),
            };
            case(&finding.expected, finding.place.line, body);
        }
        let graded = |grade| findings.iter().filter(|finding| finding.grade == grade).count();
        let counts = [1 + findings.len(), graded(Grade::Failed), outcome.is_err().into(), graded(Grade::MediaDiffers)];
        totals = std::array::from_fn(|kind| totals[kind] + counts[kind]);
        let _ = writeln!(suites, "  <testsuite name=\"{scene}\" {}>\n{cases}  </testsuite>", attributes(counts));
    }
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n{suites}</testsuites>\n", attributes(totals))
}

fn attributes([tests, failures, errors, skipped]: [usize; 4]) -> String {
    format!(r#"tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}""#)
}

fn escape(text: &str) -> String {
    let escape = |letter: char| match letter {
        '&' | '<' | '>' | '"' | '\n' | '\t' => format!("&#{};", u32::from(letter)),
        // XML cannot hold these in any spelling.
        '\0'..' ' | '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER.into(),
        _ => letter.into(),
    };
    text.chars().map(escape).collect()
}
