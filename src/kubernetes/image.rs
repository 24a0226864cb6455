//! Container image references.

/// As many digits of a digest as `docker images` shows.
const SHORT_DIGEST: usize = "sha256:".len() + 12;

/// `host:5000/name:tag@sha256:…`, taken apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Image<'a> {
    reference: &'a str,
    pub repository: &'a str,
    /// The tag and the digest, either of which may be absent.
    pub version: &'a str,
}

impl<'a> Image<'a> {
    pub fn parse(reference: &'a str) -> Self {
        let named = reference.split('@').next().unwrap_or(reference);
        // A registry's port has a colon too.
        let last = named.rfind('/').map_or(0, |slash| slash + 1);
        let end = named[last..].find(':').map_or(named.len(), |colon| last + colon);
        Self {
            reference,
            repository: &reference[..end],
            version: reference.get(end + 1..).unwrap_or_default(),
        }
    }

    /// One spelling for all the ways to write an image: without Docker Hub's prefixes, and with a tag or the
    /// beginning of a digest. In a pattern, a `*` at the end may stand for the tag.
    pub fn normal(image: &str) -> String {
        let image = image.trim();
        let on_hub = ["docker.io/", "index.docker.io/"]
            .iter()
            .find_map(|hub| image.strip_prefix(hub))
            .unwrap_or(image);
        let image = on_hub.strip_prefix("library/").unwrap_or(on_hub);
        match image.split_once('@') {
            Some((name, digest)) => format!("{name}@{}", digest.get(..SHORT_DIGEST).unwrap_or(digest)),
            None if super::last_part(image).contains(':') => image.to_owned(),
            None if image.ends_with('*') => format!("{image}:*"),
            None => format!("{image}:latest"),
        }
    }

    /// The repository without its registry and owner.
    pub fn name(self) -> &'a str {
        super::last_part(self.repository)
    }

    /// The shortest forms that tell its version from another's.
    pub fn telling_versions(self, other: Self) -> (&'a str, &'a str) {
        let short = (self.short_version(), other.short_version());
        if short.0 == short.1 { (self.version, other.version) } else { short }
    }

    /// The tag, or else the beginning of the digest.
    pub fn short_version(self) -> &'a str {
        match self.version.split_once('@') {
            Some((tag, _)) => tag,
            None if self.version.starts_with("sha256:") => {
                self.version.get(..SHORT_DIGEST).unwrap_or(self.version)
            }
            None if self.version.is_empty() => "latest",
            None => self.version,
        }
    }
}

/// How one list of images became another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ImageChange<'a> {
    Retagged(Image<'a>, Image<'a>),
    /// It comes from another repository.
    Moved(Image<'a>, Image<'a>),
    /// These two have the repository, or the whole reference if both sides run images of that repository.
    Added(&'a str),
    Removed(&'a str),
}

impl<'a> ImageChange<'a> {
    /// `is_same` says whether an old image allows a new one.
    pub fn between<I: Iterator<Item = &'a str> + Clone>(
        old: I,
        new: I,
        is_same: impl Fn(Image<'a>, Image<'a>) -> bool,
    ) -> Vec<Self> {
        let (old, new) = (old.map(Image::parse), new.map(Image::parse));
        let mut gone: Vec<_> =
            old.clone().filter(|&image| !new.clone().any(|other| is_same(image, other))).collect();
        let mut came: Vec<_> =
            new.clone().filter(|&image| !old.clone().any(|other| is_same(other, image))).collect();
        let mut changes = Vec::new();
        let mut pair = |fits: &dyn Fn(Image<'a>, Image<'a>) -> bool,
                        change: fn(Image<'a>, Image<'a>) -> Self| {
            gone.retain(|&old| {
                let Some(at) = came.iter().position(|&new| fits(old, new)) else { return true };
                changes.push(change(old, came.remove(at)));
                false
            });
        };
        pair(&|old, new| old.repository == new.repository, Self::Retagged);
        pair(&|old, new| old.name() == new.name(), Self::Moved);
        pair(&|_, _| true, Self::Moved);
        let name = |image: Image<'a>| {
            let is_like = |other: Image<'a>| other.repository == image.repository;
            if old.clone().any(is_like) && new.clone().any(is_like) {
                image.reference
            } else {
                image.repository
            }
        };
        changes.extend(gone.into_iter().map(name).map(Self::Removed));
        changes.extend(came.into_iter().map(name).map(Self::Added));
        changes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_is_no_tag() {
        for (reference, repository, version) in [
            ("host:5000/team/app:1.2", "host:5000/team/app", "1.2"),
            ("host:5000/app", "host:5000/app", "latest"),
            ("quay.io/app:v1@sha256:00ff", "quay.io/app", "v1"),
            ("quay.io/app@sha256:0123456789abcdef", "quay.io/app", "sha256:0123456789ab"),
        ] {
            let image = Image::parse(reference);
            assert_eq!((image.repository, image.short_version()), (repository, version));
        }
    }

    #[test]
    fn images_are_paired_by_repository_and_then_by_name() {
        let changes = ImageChange::between(
            "a.io/db:1, a.io/same:1, a.io/web:1".split(", "),
            "a.io/same:1, a.io/web:2, b.io/cache:1, b.io/db:1".split(", "),
            |a, b| a == b,
        );
        let image = Image::parse;
        let expected = [
            ImageChange::Retagged(image("a.io/web:1"), image("a.io/web:2")),
            ImageChange::Moved(image("a.io/db:1"), image("b.io/db:1")),
            ImageChange::Added("b.io/cache"),
        ];
        assert_eq!(changes, expected);
    }

    #[test]
    fn a_repository_that_stays_is_not_called_gone() {
        let changes =
            ImageChange::between("a@sha256:1 a@sha256:2".split(' '), "a@sha256:1".split(' '), |a, b| a == b);
        assert_eq!(changes, [ImageChange::Removed("a@sha256:2")]);
    }
}
