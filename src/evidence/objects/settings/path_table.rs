//! Looks up a rule by an object's kind and a field's path.

use super::is_among;

/// Stands for the kinds of a rule that holds for every kind.
pub(super) const ANY_KIND: &str = "";

/// Rules in order. Their patterns are split once, since every field of every object is looked up.
pub(super) struct PathTable<T>(Vec<PathRule<T>>);

struct PathRule<T> {
    kinds: &'static str,
    /// From the innermost step outwards.
    steps: Vec<StepPattern>,
    value: T,
}

enum StepPattern {
    Exactly(&'static str),
    StartAndEnd(&'static str, &'static str),
    AnySteps,
}

impl<T> PathTable<T> {
    /// Each rule has its kinds, a pattern and a value. In a pattern, dots separate the steps, `*` is any text
    /// within one step, and a first `**` is any number of steps: `**.ports.*.protocol`.
    pub fn new(rules: impl IntoIterator<Item = (&'static str, &'static str, T)>) -> Self {
        let step = |step: &'static str| match step.split_once('*') {
            Some(("", "*")) => StepPattern::AnySteps,
            Some((start, end)) => StepPattern::StartAndEnd(start, end),
            None => StepPattern::Exactly(step),
        };
        let rules = rules.into_iter().map(|(kinds, pattern, value)| PathRule {
            kinds,
            steps: pattern.rsplit('.').map(step).collect(),
            value,
        });
        Self(rules.collect())
    }

    /// The value of the first rule that fits.
    pub fn get(&self, kind: &str, steps: &[&str]) -> Option<&T> {
        let fits = |rule: &&PathRule<T>| {
            rule.matches(steps) && (rule.kinds == ANY_KIND || is_among(kind, rule.kinds))
        };
        self.0.iter().find(fits).map(|rule| &rule.value)
    }
}

impl<T> PathRule<T> {
    fn matches(&self, steps: &[&str]) -> bool {
        let mut steps = steps.iter().rev();
        for pattern in &self.steps {
            match (pattern, steps.next()) {
                (StepPattern::AnySteps, _) => return true,
                (StepPattern::Exactly(wanted), Some(step)) if step == wanted => {}
                (StepPattern::StartAndEnd(start, end), Some(step))
                    if step.starts_with(start) && step.ends_with(end) => {}
                _ => return false,
            }
        }
        steps.next().is_none()
    }
}
