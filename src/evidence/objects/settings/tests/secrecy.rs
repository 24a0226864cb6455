use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Objects that hold the secret under this name, in every place where one can be.
fn with_named_secret(name: &str, secret: &str) -> Vec<Json> {
    let documents = [
        format!("port: 80\n{name}: {secret}\n"),
        format!("port: 80\n{name}: |\n  {secret}\nhost: db\n"),
        format!("[db]\n{name} = \"{secret}\"\n"),
        format!("port 6379\n{name} {secret}\n"),
        format!(r#"{{"port":80,"{name}":"{secret}"}}"#),
        format!("env:\n- name: {name}\n  value: {secret}\n"),
        format!("<db>\n<{name}>{secret}</{name}>\n</db>"),
        format!("run --{name} {secret} && sleep 1"),
        format!("postgres://app:{secret}@db/shop"),
    ];
    let args = json!([
        format!("--{name}={secret}"),
        format!("--{name}"),
        secret,
        format!("{name}={secret}"),
        "password",
        secret,
        "--set",
        format!("db.{name}={secret}"),
        "-u",
        format!("app:{secret}"),
        "-p",
        secret,
        format!("-p9{secret}"),
        "-c",
        documents[7],
    ]);
    let mut web = deployment(json!({
        "name": "app", "args": args, "env": [{"name": name, "value": secret}],
        "livenessProbe": {"httpGet": {"httpHeaders": [{"name": "Authorization", "value": secret}]}},
    }));
    web["metadata"]["annotations"] = json!({name: secret, "example.com/copy": web.to_string()});
    let data = documents.iter().enumerate().map(|(index, document)| (index.to_string(), json!(document)));
    let custom = json!({
        name: secret, "list": {name: [secret]}, "nested": {name: {"value": secret, "url": secret}}, "texts": documents,
        "apiKeys": [{"name": "a", "key": secret}], "tokens": [{"id": secret}], "env": [format!("{name}={secret}")],
        "manifest": {"kind": "Secret", "data": {"name": secret}}, "peers": [{"name": documents[8]}],
    });
    vec![
        web,
        widget(custom),
        config_map("shop/plain", json!({name: secret})),
        config_map("shop/documents", data.collect()),
        object("v1", "Secret", "shop/db", json!({"data": {"any": secret}, "stringData": {"other": secret}})),
    ]
}

fn with_unnamed_secret(secret: &str) -> Vec<Json> {
    vec![
        deployment(json!({"name": "app", "args": [secret], "env": [{"name": "A", "value": secret}]})),
        widget(json!({"a": secret, "b": [secret], "c": [{"name": secret}], "d": {secret: 1}})),
        config_map("shop/c", json!({"a": secret, "b": format!("one\n{secret}\ntwo")})),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    // Settings that are the same for any two secrets tell nothing of either, not even through a digest.
    #[test]
    fn a_named_secret_leaves_no_trace(
        name in "password|DB_PASS|clientSecret|api-key|auth_token|ENCRYPTION_KEY|requirepass",
        secrets in prop::array::uniform2("[0-9]{6}|[g-z]{7}|[a-zA-Z0-9][a-zA-Z0-9!%+_]{5,30}"),
    ) {
        let [one, other] = secrets.map(|secret| lines(&with_named_secret(&name, &secret)));
        prop_assert_eq!(one, other);
    }

    #[test]
    fn a_secret_that_is_known_by_its_shape_leaves_no_trace(
        secrets in prop::array::uniform2("([a-z]{1,2}[A-Z]{1,2}[0-9]){8}|ghp_[a-z0-9]{36}|eyJ[a-z]{20}\\.[a-z]{20}"),
    ) {
        let [one, other] = secrets.map(|secret| lines(&with_unnamed_secret(&secret)));
        prop_assert_eq!(one, other);
    }
}

#[test]
fn a_secret_has_only_its_type_and_keys() {
    let body = json!({"type": "kubernetes.io/tls", "data": {"tls.key": "eA==", "tls.crt": "eQ=="}});
    assert_eq!(
        lines(&[object("v1", "Secret", "shop/tls", body)]),
        ["keys = tls.crt, tls.key", "type = kubernetes.io/tls"]
    );
}

#[test]
fn references_and_switches_stay_readable() {
    let spec = json!({
        "secretName": "db", "password": {"name": "db", "key": "pw"}, "topologyKey": "zone", "useToken": true,
        "auth": {"role": "reader", "token": "x"},
    });
    assert_eq!(
        lines(&[widget(spec)]),
        [
            "spec.auth.role = reader",
            "spec.auth.token = hidden",
            "spec.password.key = pw",
            "spec.password.name = db",
            "spec.secretName = db",
            "spec.topologyKey = zone",
            "spec.useToken = true",
        ]
    );
}

#[test]
fn the_rest_of_a_document_with_a_credential_is_compared() {
    for document in
        ["password: x\nport: N\n", r#"{"token":"x","port":N}"#, "auth:\n  retries: N\n  token: x\n"]
    {
        let with = |port| lines(&[config_map("shop/c", json!({"config": document.replace('N', port)}))]);
        assert_ne!(with("1"), with("2"), "{document}");
    }
}

#[test]
fn config_map_texts_are_digests_but_booleans_and_numbers_are_not() {
    let map = config_map("shop/c", json!({"debug": "true", "level": "info", "workers": "4"}));
    assert_eq!(
        lines(&[map]),
        ["data.debug = true", &format!("data.level = {}", Value::digest("info")), "data.workers = 4"]
    );
}
