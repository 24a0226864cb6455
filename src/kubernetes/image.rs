//! Container image references.

use std::collections::BTreeSet;

use itertools::Itertools;

/// As many digits of a digest as `docker images` shows.
const SHORT_DIGEST: usize = "sha256:".len() + 12;

/// `host:5000/name:tag@sha256:…`, taken apart. The containers that run it may come first, as in
/// `kubectl set image`: `app=shop:2`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Image<'a> {
    /// The containers' names, joined by commas. Empty if the text does not name any.
    pub containers: &'a str,
    pub reference: &'a str,
    pub repository: &'a str,
    /// The tag and the digest, either of which may be absent.
    pub version: &'a str,
}

impl<'a> Image<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (containers, reference) = text.split_once('=').unwrap_or(("", text));
        let named = reference.split('@').next().unwrap_or(reference);
        // A registry's port has a colon too.
        let last = named.rfind('/').map_or(0, |slash| slash + 1);
        let end = named[last..].find(':').map_or(named.len(), |colon| last + colon);
        Self {
            containers,
            reference,
            repository: &reference[..end],
            version: reference.get(end + 1..).unwrap_or_default(),
        }
    }

    /// The same image once for each of its containers.
    pub fn per_container(self) -> impl Iterator<Item = Self> {
        self.containers.split(',').map(move |container| Self { containers: container.trim(), ..self })
    }

    /// One spelling for all the ways to write an image: without Docker Hub's prefixes, and with a tag or the
    /// beginning of a digest. In a pattern, a `*` at the end may stand for the tag.
    pub fn normal(image: &str) -> String {
        if let Some((containers, image)) = image.split_once('=') {
            return format!("{}={}", containers.trim(), Self::normal_reference(image));
        }
        Self::normal_reference(image)
    }

    fn normal_reference(image: &str) -> String {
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

    /// The shortest forms of the two versions that differ: the tags, or else the tags with their digests.
    pub fn distinct_versions(self, other: Self) -> (&'a str, &'a str) {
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

/// The image of one container, in its normal spelling.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ContainerImage {
    pub container: String,
    pub image: String,
}

impl ContainerImage {
    /// Writes each image once, after the containers that run it: `app,migrate=shop:2`.
    pub fn written<'a>(all: impl IntoIterator<Item = &'a Self>) -> BTreeSet<String> {
        let by_image = all.into_iter().map(|it| (&it.image, &it.container)).into_group_map();
        let write = |(image, containers): (&String, Vec<&String>)| {
            let containers = containers.iter().filter(|name| !name.is_empty()).sorted().dedup().join(",");
            if containers.is_empty() { image.clone() } else { format!("{containers}={image}") }
        };
        by_image.into_iter().map(write).collect()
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
    fn an_image_is_written_once_with_its_containers() {
        let all = [("migrate", "shop:2"), ("proxy", "envoy:1"), ("app", "shop:2")]
            .map(|(container, image)| ContainerImage { container: container.into(), image: image.into() });
        assert_eq!(Vec::from_iter(ContainerImage::written(&all)), ["app,migrate=shop:2", "proxy=envoy:1"]);
        assert_eq!(Image::normal("app,migrate=docker.io/library/shop"), "app,migrate=shop:latest");
    }
}
