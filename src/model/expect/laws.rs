//! The laws of `join`, on generated sets of objects.

use std::sync::Arc;

use proptest::collection::{btree_map, btree_set};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::model::{
    Attribute, Count, Expect, Expected, Field, Kind, Namespaces, ObjectClass, ObjectDiff, ObjectId,
    ObjectKind, ObjectSet, RequiredHealth, Value,
};

/// Few names and values, so that two sets often share some.
fn field() -> impl Strategy<Value = (Field, Expect)> {
    let setting = prop_oneof![
        "[a*]{1,2}".prop_map(|text| Value::text(&text)),
        (0..3i64).prop_map(Value::Number),
        btree_set("get|list", 0..3).prop_map(Value::Set),
    ];
    let readiness = prop_oneof![
        Just(RequiredHealth::Ready),
        Just(RequiredHealth::MayIdle),
        Just(RequiredHealth::MayFail)
    ];
    prop_oneof![
        ("[xyz]", setting).prop_map(|(path, value)| (Field::Setting(path.as_str().into()), value.into())),
        btree_set("(web|db):[12]", 1..3).prop_map(|it| (Attribute::Images.into(), Value::images(it).into())),
        (1..4u64).prop_map(|count| (Attribute::Count.into(), Expect::Range(Count::exactly(count)))),
        "[12]".prop_map(|version| (Attribute::Chart.into(), Value::text(&version).into())),
        readiness.prop_map(|readiness| (Attribute::Ready.into(), Expect::Health(readiness))),
    ]
}

fn object_set() -> impl Strategy<Value = ObjectSet> {
    let kind = prop_oneof![Just(ObjectKind::ConfigMap), Just(ObjectKind::Derived(Kind::Release))];
    let id =
        (kind, "[mn]", "[ab]").prop_map(|(kind, namespace, name)| ObjectId::new(kind, &namespace, &name));
    let expected = proptest::collection::vec(field(), 0..6).prop_map(|fields| Expected {
        fields: Arc::new(fields.into_iter().collect()),
        ..Expected::default()
    });
    let namespaces = || {
        let names = || btree_set("[mn]", 0..3);
        prop_oneof![names().prop_map(Namespaces::Only), names().prop_map(Namespaces::AllBut)]
    };
    (btree_map(id, expected, 0..6), namespaces(), namespaces()).prop_map(|(objects, settings, releases)| {
        ObjectSet {
            objects,
            coverage: [(ObjectClass::AllSettings, settings), (ObjectClass::Derived(Kind::Release), releases)]
                .into_iter()
                .collect(),
            ..ObjectSet::default()
        }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn join_is_commutative(a in object_set(), b in object_set()) {
        prop_assert_eq!(a.clone().join(b.clone()), b.join(a));
    }

    #[test]
    fn join_is_associative(a in object_set(), b in object_set(), c in object_set()) {
        prop_assert_eq!(a.clone().join(b.clone()).join(c.clone()), a.join(b.join(c)));
    }

    #[test]
    fn a_join_admits_its_parts(a in object_set(), b in object_set()) {
        let ObjectDiff { pairs, missing, extra, .. } = ObjectDiff::new(&a.clone().join(b), &a);
        prop_assert!(missing.is_empty() && extra.is_empty());
        prop_assert!(pairs.iter().all(|pair| pair.changes.is_empty()), "{pairs:?}");
    }

    #[test]
    fn joining_what_is_unknown_changes_nothing(a in object_set()) {
        let has_no_settings = |expected: &Expected| expected.fields.keys().all(|field| field.attribute().is_some());
        let derived = a.objects.iter().filter(|(_, expected)| has_no_settings(expected));
        let names_only = ObjectSet { objects: derived.map(|(id, _)| (id.clone(), Expected::default())).collect(), ..ObjectSet::default() };
        prop_assert_eq!(a.clone().join(names_only), a);
    }
}
