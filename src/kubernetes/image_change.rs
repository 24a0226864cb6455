//! How one list of images became another.

use itertools::Itertools;

use super::Image;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ImageChange<'a> {
    Retagged(Image<'a>, Image<'a>),
    /// The new image comes from another repository.
    Moved(Image<'a>, Image<'a>),
    /// `Added` and `Removed` have the repository, or the whole reference if both sides run images of that repository.
    Added(&'a str),
    Removed(&'a str),
}

impl<'a> ImageChange<'a> {
    /// A container that both lists name is compared with itself. Any other image may run in any container.
    /// `is_same` says whether an old image allows a new one.
    pub fn between<I: Iterator<Item = &'a str>>(
        old: I,
        new: I,
        is_same: impl Fn(Image<'a>, Image<'a>) -> bool,
    ) -> Vec<Self> {
        let [old, new] =
            [old, new].map(|list| list.map(Image::parse).flat_map(Image::per_container).collect_vec());
        let mut gone = unmatched(&old, &new, &is_same);
        let mut came = unmatched(&new, &old, |new, old| is_same(old, new));

        let pairing_rules: [fn(Image<'_>, Image<'_>) -> bool; 4] = [
            is_same_container,
            |old, new| old.repository == new.repository,
            |old, new| old.name() == new.name(),
            |_, _| true,
        ];
        let mut changes = Vec::new();
        for is_pair in pairing_rules {
            gone.retain(|&old| {
                let Some(at) = came.iter().position(|&new| is_pair(old, new)) else { return true };
                let new = came.remove(at);
                let change = if old.repository == new.repository { Self::Retagged } else { Self::Moved };
                changes.push(change(old, new));
                false
            });
        }
        let name = |image: Image<'a>| {
            let has_repository = |side: &[Image<'a>]| side.iter().any(|it| it.repository == image.repository);
            if has_repository(&old) && has_repository(&new) { image.reference } else { image.repository }
        };
        changes.extend(gone.into_iter().map(name).unique().map(Self::Removed));
        changes.extend(came.into_iter().map(name).unique().map(Self::Added));
        changes.into_iter().unique_by(Self::references).collect()
    }

    /// The old and the new tag or digest, if nothing else has changed.
    pub fn version_step(self) -> Option<(&'a str, &'a str)> {
        if let Self::Retagged(old, new) = self { Some(old.distinct_versions(new)) } else { None }
    }

    /// The old and the new image. These are equal for one change in several containers.
    pub fn references(&self) -> (&'a str, &'a str) {
        match *self {
            Self::Retagged(old, new) | Self::Moved(old, new) => (old.reference, new.reference),
            Self::Added(image) => ("", image),
            Self::Removed(image) => (image, ""),
        }
    }
}

fn is_same_container(a: Image<'_>, b: Image<'_>) -> bool {
    !a.containers.is_empty() && a.containers == b.containers
}

/// The images of `own` that `others` lacks.
fn unmatched<'a>(
    own: &[Image<'a>],
    others: &[Image<'a>],
    is_same: impl Fn(Image<'a>, Image<'a>) -> bool,
) -> Vec<Image<'a>> {
    let is_named = |image| others.iter().any(|&other| is_same_container(image, other));
    let is_matched = |image: Image<'a>| {
        let mut candidates =
            others.iter().filter(|&&other| !is_named(image) || is_same_container(image, other));
        candidates.any(|&other| is_same(image, other))
    };
    let unmatched = own.iter().copied().filter(|&image| !is_matched(image));
    // Where `others` does not name the containers, an image counts once, however many of them run it.
    unmatched.unique_by(|&image| (image.reference, is_named(image).then_some(image.containers))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes(old: &str, new: &str) -> Vec<String> {
        let changes = ImageChange::between(old.split(' '), new.split(' '), |a, b| a.reference == b.reference);
        changes.iter().map(ImageChange::references).map(|(old, new)| format!("{old}>{new}")).collect()
    }

    #[test]
    fn images_are_paired_by_repository_and_then_by_name() {
        assert_eq!(
            changes("a.io/db:1 a.io/same:1 a.io/web:1", "a.io/same:1 a.io/web:2 b.io/cache:1 b.io/db:1"),
            ["a.io/web:1>a.io/web:2", "a.io/db:1>b.io/db:1", ">b.io/cache"]
        );
    }

    #[test]
    fn a_repository_that_stays_is_not_called_gone() {
        assert_eq!(changes("a@sha256:1 a@sha256:2", "a@sha256:1"), ["a@sha256:2>"]);
    }

    #[test]
    fn a_container_is_compared_with_itself() {
        assert_eq!(changes("p=a:1 q=a:2", "p=a:2 q=a:1"), ["a:1>a:2", "a:2>a:1"]);
        assert_eq!(changes("p,q=a:1", "p=a:1 q=a:2"), ["a:1>a:2"]);
        assert_eq!(changes("p,q=a:1", "p,q=a:2"), ["a:1>a:2"]);
    }

    #[test]
    fn an_image_without_a_container_may_run_in_any() {
        assert_eq!(changes("a:1 b:1", "p=b:1 q,r=a:1"), [""; 0]);
        assert_eq!(changes("a:1", "p,q=a:2"), ["a:1>a:2"]);
    }
}
