//! Results as JUnit XML: a suite for each scene, and a case for each expectation.

use std::io;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite, XmlString};

use super::{Finding, Grade, Verdict};

/// The document. A scene that could not be rendered has the reason in place of a verdict.
pub fn document(scenes: &[(String, Result<&Verdict, String>)]) -> io::Result<String> {
    let mut report = Report::unnamed();
    report.add_test_suites(scenes.iter().map(|(scene, outcome)| suite(scene, outcome)));
    report.to_string().map_err(io::Error::other)
}

fn suite(scene: &str, outcome: &Result<&Verdict, String>) -> TestSuite {
    let case = |name: &str, line: usize, status| {
        let mut case = TestCase::new(xml(name), status);
        case.set_classname(xml(scene));
        case.extra.extend([("file".into(), xml(scene)), ("line".into(), line.to_string().into())]);
        case
    };
    let mut suite = TestSuite::new(xml(scene));
    match outcome {
        Ok(verdict) => suite
            .add_test_case(case("renders", 1, TestCaseStatus::success()))
            .add_test_cases(verdict.findings.iter().map(|it| case(&it.expected, it.place.line, status(it)))),
        Err(reason) => {
            suite.add_test_case(case("renders", 1, saying(TestCaseStatus::non_success(NonSuccessKind::Error), reason)))
        }
    };
    suite
}

fn status(finding: &Finding) -> TestCaseStatus {
    match finding.grade {
        Grade::Passed => TestCaseStatus::success(),
        Grade::MediaDiffers => saying(TestCaseStatus::skipped(), &finding.measured),
        Grade::Failed => saying(TestCaseStatus::non_success(NonSuccessKind::Failure), &finding.sentence()),
    }
}

fn saying(mut status: TestCaseStatus, text: &str) -> TestCaseStatus {
    status.set_message(xml(text)).set_description(xml(text));
    status
}

/// XML cannot hold these two in any spelling, and the crate removes only control characters.
fn xml(text: &str) -> XmlString {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}").into()
}
