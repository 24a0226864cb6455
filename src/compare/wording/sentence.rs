//! The words of one row, and the phrases that many rows share.

use itertools::Itertools;

use crate::compare::case::Case;
use crate::compare::report::Pointer;
use crate::kubernetes::title;
use crate::model::{DeviationType, Finding, Place, words};

/// A list in a summary names this many.
pub(super) const NAMED: usize = 3;

/// A field that is `None` is filled in from the row's first finding.
#[derive(Default)]
pub(super) struct Wording<'a> {
    pub summary: String,
    pub kind: Option<DeviationType>,
    pub expected: Option<String>,
    pub found: Option<String>,
    pub evidence: Vec<String>,
    pub advice: Option<String>,
    pub pointer: Option<Pointer>,
    pub stage: Option<usize>,
    /// The finding that the summary describes in full, so that it needs no item.
    pub covered: Option<&'a Finding>,
    /// The summary already has `expected` and `found`.
    pub summary_has_values: bool,
}

impl<'a> Wording<'a> {
    pub fn new(summary: impl ToString) -> Self {
        Self { summary: summary.to_string(), ..Self::default() }
    }

    pub fn expected(self, expected: Option<impl ToString>) -> Self {
        Self { expected: expected.map(|text| text.to_string()), ..self }
    }

    pub fn found(self, found: impl ToString) -> Self {
        Self { found: Some(found.to_string()), ..self }
    }

    pub fn values(self, expected: impl ToString, found: impl ToString) -> Self {
        self.expected(Some(expected)).found(found)
    }

    /// Like [`Self::values`], for a summary that already has both values.
    pub fn values_in_summary(self, expected: impl ToString, found: impl ToString) -> Self {
        Self { summary_has_values: true, ..self.values(expected, found) }
    }

    /// Notes that the summary names these findings. A single one then needs no item.
    pub fn covers(self, findings: &[&'a Finding]) -> Self {
        Self { covered: findings.iter().copied().exactly_one().ok(), ..self }
    }

    pub fn advice(self, advice: Option<impl ToString>) -> Self {
        Self { advice: advice.map(|advice| advice.to_string()), ..self }
    }

    pub fn stage(self, stage: Option<usize>) -> Self {
        Self { stage, ..self }
    }

    pub fn at(self, place: Option<&Place>) -> Self {
        Self { pointer: place.map(|place| Some(place).into()), ..self }
    }

    /// Points at the last line before something that is not there.
    pub fn after(self, place: Option<&Place>) -> Self {
        Self { pointer: Some(Pointer { is_before: true, ..place.into() }), ..self }
    }
}

/// The first few subjects.
pub(super) fn subjects(findings: &[&Finding]) -> String {
    words::some(findings.iter().map(|finding| finding.subject()).unique(), NAMED)
}

/// `service shop/web`, `CRD certificates.cert-manager.io` or `ConfigMap shop/web`.
pub(super) fn kind_and_name(finding: &Finding) -> String {
    match &finding.object {
        Some(object) => object.to_string(),
        None => format!("{} {}", finding.key.topic.noun(), finding.subject()),
    }
}

/// `CRD group cilium.io/*` for the deadline whose subject is `crd cilium.io/*`.
pub(super) fn deadline_name(case: &Case<'_>, subject: &str) -> String {
    let mut selectors = case.baseline.deadlines.iter().map(|deadline| deadline.selector());
    let selector = selectors.find(|selector| selector.to_string() == subject);
    selector.map_or(subject.to_owned(), |selector| format!("{} {}", selector.topic.noun(), selector.pattern))
}

/// The components that these belong to.
pub(super) fn components(case: &Case<'_>, findings: &[&Finding]) -> String {
    title(findings.iter().filter_map(|finding| case.component(finding)))
}

/// What to call these missing things: their stage if all of it is gone, or else their components.
pub(super) fn stage_or_components(case: &Case<'_>, gaps: &[&Finding]) -> String {
    match gaps.iter().map(|gap| gap.stage).all_equal_value() {
        Ok(Some(stage)) if case.aligned.spans[stage].is_none() => case.stage_in_words(stage),
        _ => components(case, gaps),
    }
}

/// `2 CRD groups and 1 service`.
pub(super) fn counts_by_kind(findings: &[&Finding]) -> String {
    let kinds = findings.iter().filter_map(|finding| finding.kind()).sorted().dedup_with_count();
    words::and(kinds.map(|(count, kind)| words::count(count, kind.noun())))
}

/// `the log ends`, or `the 30.0s window closes` if the log goes on after that.
pub(super) fn log_or_window_ends(case: &Case<'_>) -> String {
    match case.window() {
        Some(window) => format!("the {} window closes", words::time(window)),
        None => "the log ends".to_owned(),
    }
}
