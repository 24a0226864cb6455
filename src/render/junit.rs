//! JUnit XML.

use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCaseStatus, TestSuite};

use super::plain;

/// libxml2, with which many CI services read reports, refuses a text over 10 MB.
const LONGEST_TEXT: usize = 1 << 20;

pub(super) struct Suite {
    pub name: String,
    pub baseline: Option<String>,
    pub time: Option<Duration>,
    pub cases: Vec<TestCase>,
}

pub(super) struct TestCase {
    pub name: String,
    pub time: Option<Duration>,
    pub status: CaseStatus,
    /// What was found, in words.
    pub text: String,
}

pub(super) enum CaseStatus {
    Passed,
    Skipped(&'static str),
    Failed { kind: String, message: String },
    Unread,
}

/// `errors` are the inputs that could not be read.
pub(super) fn document(mut suites: Vec<Suite>, errors: &[String]) -> String {
    if !errors.is_empty() {
        let unread = |error: &String| TestCase {
            name: plain(error),
            time: None,
            status: CaseStatus::Unread,
            text: String::new(),
        };
        let cases = errors.iter().map(unread).collect();
        suites.push(Suite { name: "unreadable inputs".to_owned(), baseline: None, time: None, cases });
    }
    let mut report = Report::new("bootdiff");
    report.add_test_suites(suites.into_iter().map(junit_suite));
    report.to_string().expect("writing to memory cannot fail")
}

fn junit_suite(Suite { name, baseline, time, cases }: Suite) -> TestSuite {
    // Jenkins shows what precedes the last dot as a package, so `a.log` would be the class `log`.
    let class = format!("bootdiff.{}", name.replace('.', "_"));
    let mut suite = TestSuite::new(name);
    suite.time = time;
    suite.add_properties(baseline.as_deref().map(|baseline| ("baseline", baseline)));
    suite.add_test_cases(cases.into_iter().map(|case| junit_case(case, &class)));
    suite
}

fn junit_case(TestCase { name, time, status, mut text }: TestCase, class: &str) -> quick_junit::TestCase {
    if text.len() > LONGEST_TEXT {
        text.truncate(text.floor_char_boundary(LONGEST_TEXT));
        text += "\nThis is shortened; the JSON report has all of it.";
    }
    let mut case = quick_junit::TestCase::new(&name, TestCaseStatus::success());
    case.set_classname(class).time = time;
    match status {
        CaseStatus::Passed => {}
        CaseStatus::Skipped(why) => {
            case.status = TestCaseStatus::skipped();
            case.status.set_message(why);
        }
        CaseStatus::Unread => {
            case.status = TestCaseStatus::non_success(NonSuccessKind::Error);
            case.status.set_message(name);
        }
        CaseStatus::Failed { kind, message } => {
            case.status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            case.status.set_type(kind).set_message(message).set_description(text);
            return case;
        }
    }
    case.system_out = (!text.is_empty()).then(|| text.into());
    case
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_that_no_parser_would_take_is_shortened() {
        let text = "€".repeat(LONGEST_TEXT);
        let case = TestCase { name: "stage".into(), time: None, status: CaseStatus::Passed, text };
        let xml =
            document(vec![Suite { name: "run".into(), baseline: None, time: None, cases: vec![case] }], &[]);
        assert!(xml.len() < LONGEST_TEXT + 1_000 && xml.contains("This is shortened"));
    }
}
