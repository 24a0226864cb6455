//! Folds the objects in one text.

use std::collections::BTreeMap;
use std::mem;

use memchr::memmem;

use super::MAX_OBJECTS;
use super::reach::{Form, Listing};
use super::read::body::{Body, Head};
use super::read::helm::{self, Listed};
use super::read::resource::{Id, Resource};
use super::read::snapshot::{FAILED_CREATE, Snapshot};
use crate::input::{Flaw, Part, Slot, Syntax};

/// An object's last state, and its line.
#[derive(Debug, Clone)]
pub(crate) struct Dumped {
    pub snapshot: Snapshot,
    pub line: u64,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Dump {
    pub objects: BTreeMap<Id, Dumped>,
    pub listings: Vec<Listing>,
    /// The first thing that could not be read, and its line.
    pub flaw: Option<(Flaw, u64)>,
    /// What the list that is being read has held.
    open: Listing,
    /// Its items that do not name their kind, with their lines.
    untyped: Vec<(Result<Box<Body>, Flaw>, u64)>,
}

impl Dump {
    /// Whether it held nothing but manifests and objects of other kinds.
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty() && self.listings.is_empty() && self.flaw.is_none()
    }

    pub fn add(&mut self, part: &Part<'_>) {
        if (self.objects.len() + self.untyped.len()).max(self.listings.len()) > MAX_OBJECTS {
            *self = Self { flaw: Some((Flaw::TooMany, part.line)), ..Self::default() };
        }
        if matches!(self.flaw, Some((Flaw::TooMany, _))) {
            return;
        }
        let outcome = match part.slot {
            Slot::Item => self.object(part),
            Slot::Alone => self.object(part).map(|()| self.close(Form::Alone, None)),
            Slot::List => self.end_list(part),
            Slot::Broken(flaw) => Err(flaw),
        };
        let Err(flaw) = outcome else { return };
        // A chart's templates are not valid YAML, and are no loss.
        let held_state =
            !self.objects.is_empty() || !self.open.resources.is_empty() || !self.untyped.is_empty();
        if held_state || looks_stored(part.text) || looks_listed(part) {
            self.flaw.get_or_insert((flaw, part.line));
        }
        if part.slot != Slot::Item {
            (self.open, self.untyped) = Default::default();
        }
    }

    fn object(&mut self, part: &Part<'_>) -> Result<(), Flaw> {
        let Head { api_version, kind } = head(part)?;
        if kind.is_empty() {
            return self.untyped_item(part);
        }
        let has = |text: &str| memmem::find(part.text, text.as_bytes()).is_some();
        match Resource::of_kind(&api_version, &kind) {
            None | Some(Resource::ApiService) => {}
            Some(Resource::Revision) if !has(helm::REVISION) => {}
            Some(Resource::Event) if !has(FAILED_CREATE) => {}
            Some(resource) => self.keep_body(resource, &part.parse()?, part.line),
        }
        Ok(())
    }

    fn untyped_item(&mut self, part: &Part<'_>) -> Result<(), Flaw> {
        if looks_stored(part.text) {
            if part.slot == Slot::Alone {
                // YAML has `kind` after `data`, so it may have been cut off.
                return part.parse::<Head>().map(drop);
            }
            self.untyped.push((part.parse(), part.line));
        } else if looks_listed(part) {
            let release: Listed = part.parse()?;
            let name = format!("{}{}.v{}", helm::REVISION, release.name, release.revision);
            self.keep(
                Id::new(Resource::Revision, &release.namespace, &name),
                Snapshot::of_listed(release),
                part.line,
            );
        }
        Ok(())
    }

    fn keep_body(&mut self, resource: Resource, body: &Body, line: u64) {
        let id = Id::new(resource, &body.metadata.namespace, &body.metadata.name);
        let is_wanted = resource != Resource::Revision || helm::revision(&id.name).is_some();
        if is_wanted
            && body.metadata.is_stored()
            && !id.name.is_empty()
            && let Some(snapshot) = Snapshot::of(resource, body)
        {
            self.keep(id, snapshot, line);
        }
    }

    fn keep(&mut self, id: Id, snapshot: Snapshot, line: u64) {
        self.open.note(&id);
        if let (Resource::Pod, Some((owner, _))) = (id.resource, &snapshot.owner) {
            self.open.pod_owners.insert(*owner);
        }
        if self.objects.get(&id).is_none_or(|kept| kept.snapshot.version < snapshot.version) {
            self.objects.insert(id, Dumped { snapshot, line });
        }
    }

    fn end_list(&mut self, part: &Part<'_>) -> Result<(), Flaw> {
        // A bare array has no envelope. kubectl writes an envelope's kind last.
        let envelope = if part.text.is_empty() { Head::default() } else { head(part)? };
        if envelope.kind.is_empty() && !part.text.is_empty() && part.syntax == Syntax::Yaml {
            return Err(Flaw::CutShort);
        }
        let typed = envelope
            .kind
            .strip_suffix("List")
            .and_then(|kind| Resource::of_kind(&envelope.api_version, kind));
        let untyped = mem::take(&mut self.untyped);
        if let Some(resource) = typed.filter(|resource| *resource != Resource::ApiService) {
            for (body, line) in untyped {
                match body {
                    Ok(body) => self.keep_body(resource, &body, line),
                    Err(flaw) => _ = self.flaw.get_or_insert((flaw, line)),
                }
            }
        } else if envelope.kind == "List" {
            // Each item of such a list names its kind, unless it is damaged.
            let flaw = untyped.into_iter().find_map(|(body, line)| Some((body.err()?, line)));
            self.flaw = self.flaw.take().or(flaw);
        }
        self.close(Form::List, typed);
        Ok(())
    }

    /// A typed list shows that its resource was asked for, even if it is empty.
    fn close(&mut self, form: Form, typed: Option<Resource>) {
        let mut listing = Listing { form, ..mem::take(&mut self.open) };
        listing
            .resources
            .extend(typed.filter(|resource| resource.sort().is_some() && *resource != Resource::Revision));
        let is_repeat = form == Form::Alone && self.listings.last() == Some(&listing);
        if !listing.resources.is_empty() && !is_repeat {
            self.listings.push(listing);
        }
    }
}

/// An object's kind and version. YAML is slow to parse, and most of a bundle is of other kinds.
fn head(part: &Part<'_>) -> Result<Head, Flaw> {
    match part.syntax {
        Syntax::Json | Syntax::Flow => part.parse(),
        Syntax::Yaml => Ok(Head { api_version: part.yaml_word("apiVersion"), kind: part.yaml_word("kind") }),
    }
}

/// Whether it is meant as a row of `helm list`. `helm history` prints rows that have no namespace.
fn looks_listed(part: &Part<'_>) -> bool {
    let has = |key: &str| memmem::find(part.text, key.as_bytes()).is_some();
    part.slot == Slot::Item && ["app_version", "revision", "namespace"].into_iter().all(has)
}

/// Whether a text, which may not parse, has a key that the apiserver adds.
fn looks_stored(text: &[u8]) -> bool {
    [
        "\"uid\":",
        " uid: ",
        "\"resourceVersion\":",
        " resourceVersion: \"",
        "creationTimestamp: \"2",
        "\"creationTimestamp\": \"2",
    ]
    .iter()
    .any(|key| memmem::find(text, key.as_bytes()).is_some())
}
