//! Names with `*` for any text and `?` for any one character.

use itertools::Itertools;
use memchr::memmem::Finder;

use crate::model::Kind;

const WILDCARDS: [char; 2] = ['*', '?'];

/// A compiled pattern. Unlike in a glob, brackets stand for themselves, as in `containers[web].*`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Wildcard(glob::Pattern);

impl Wildcard {
    pub fn new(pattern: &str) -> Self {
        // In a glob, `**` is only valid as a whole folder's name.
        let single_stars: String = pattern.chars().dedup_by(|a, b| (*a, *b) == ('*', '*')).collect();
        Self(glob::Pattern::new(&single_stars.replace('[', "[[]")).unwrap_or_default())
    }

    pub fn matches(&self, subject: &str) -> bool {
        self.0.matches(subject)
    }

    pub fn len(&self) -> usize {
        self.0.as_str().len()
    }
}

pub(crate) fn is_pattern(text: &str) -> bool {
    text.contains(WILDCARDS)
}

pub(crate) fn matches(pattern: &str, subject: &str) -> bool {
    pattern == subject
        || (is_pattern(pattern) && could_match(pattern, subject) && Wildcard::new(pattern).matches(subject))
}

/// A quick test that most subjects fail.
fn could_match(pattern: &str, subject: &str) -> bool {
    subject.starts_with(beginning(pattern))
        && subject.ends_with(pattern.rsplit(WILDCARDS).next().unwrap_or(pattern))
}

fn beginning(pattern: &str) -> &str {
    pattern.split(WILDCARDS).next().unwrap_or(pattern)
}

/// Things sorted by kind and subject, so that a pattern is tried only on those that begin as it does.
pub(crate) struct SubjectIndex<'a, T>(Vec<(Kind, &'a str, T)>);

impl<'a, T: Copy> SubjectIndex<'a, T> {
    pub fn new(things: impl Iterator<Item = (Kind, &'a str, T)>) -> Self {
        let things = things.map(|(kind, subject, thing)| (kind.family(), subject, thing));
        Self(things.sorted_by_key(|&(family, subject, _)| (family, subject)).collect())
    }

    pub fn matching(&self, kind: Kind, pattern: &str) -> impl Iterator<Item = T> {
        let (family, beginning) = (kind.family(), beginning(pattern));
        let rest =
            &self.0[self.0.partition_point(|&(own, subject, _)| (own, subject) < (family, beginning))..];
        let compiled = is_pattern(pattern).then(|| Wildcard::new(pattern));
        let alike = rest.partition_point(|&(own, subject, _)| {
            own == family
                && if compiled.is_some() { subject.starts_with(beginning) } else { subject == pattern }
        });
        let longest = Finder::new(pattern.split(WILDCARDS).max_by_key(|text| text.len()).unwrap_or_default());
        rest[..alike].iter().filter_map(move |&(_, subject, thing)| {
            let fits =
                |compiled: &Wildcard| longest.find(subject.as_bytes()).is_some() && compiled.matches(subject);
            compiled.as_ref().is_none_or(fits).then_some(thing)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_stars_and_question_marks_are_special() {
        assert!(matches("containers[web].*", "containers[web].args[--v]"));
        assert!(matches("a**[!x]?", "a/b/[!x]y"));
        assert!(!matches("containers[web].*", "containersw.image"));
    }

    #[test]
    fn the_index_finds_what_trying_each_would() {
        let subjects = ["a/web", "a/web-1", "a/webs", "ab/web", "b/web-1", "b/db"];
        let things = subjects.iter().map(|&subject| (Kind::Service, subject, subject));
        let index = SubjectIndex::new(things.chain([(Kind::Resource, "a/web", "another kind")]));
        for pattern in ["a/web", "a/*", "*", "*/web", "*web*", "a?/web", "*/*-?", "c/*", "a/we"] {
            let tried =
                subjects.into_iter().filter(|subject| Wildcard::new(pattern).matches(subject)).sorted();
            assert_eq!(index.matching(Kind::Service, pattern).collect_vec(), tried.clone().collect_vec());
            assert!(subjects.into_iter().filter(|subject| matches(pattern, subject)).sorted().eq(tried));
        }
    }
}
