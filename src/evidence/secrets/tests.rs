use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;

/// Texts with a credential in place of `§`.
const WITH_CREDENTIAL: &[&str] = &[
    "open postgres://kine:§@db:5432/k3s failed",
    "dial redis://:§@cache:6379",
    "open mysql://root:§@tcp(db:3306)/k3s",
    "open root:§@tcp(db:3306)/k3s",
    "connect to app:§@db.example.com:5432 failed",
    "host=db password=§ sslmode=disable",
    "host=db password='§' sslmode=disable",
    "jdbc:postgresql://db/app?user=a&password=§&ssl=true",
    "jdbc:oracle:thin:app/§@db",
    "Server=db;User Id=sa;Pwd=§;Encrypt=true",
    "AccountName=a;AccountKey=§;EndpointSuffix=b",
    r#"Get "https://s3/b?X-Amz-Credential=§&X-Amz-Date=1&X-Amz-Signature=§": 403"#,
    "https://gcs/b?X-Goog-Signature=§&X-Goog-Expires=60",
    "https://blob/b?sv=2022&sig=§&sp=r",
    "https://cdn/b?Policy=§&Signature=§&Key-Pair-Id=§",
    "literal env AWS_SECRET_ACCESS_KEY=§, which is forbidden",
    r#"invalid environment variable "GREETING=§": contains nul byte"#,
    r#"cannot use "DB_PASSWORD=§" here"#,
    "clientSecret: § is too short",
    "rejected token: §",
    "map[password:§ user:a]",
    r#"{"apiKey":"§","region":"eu"}"#,
    r#"{"name":"DB_PASSWORD","value":"§"}"#,
    r#"EnvVar{Name:"API_TOKEN", Value:"§"}"#,
    r#"spec.password: Invalid value: "§": too short"#,
    "run --oidc-client-secret § --v 2",
    "run --token=§ --v=2",
    "Authorization: Basic §",
    "map[Authorization:[Bearer §]]",
    "-----BEGIN EC PRIVATE KEY-----§-----END EC PRIVATE KEY-----",
];

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn only_the_credential_is_hidden_however_often_the_text_is_quoted(
        template in select(WITH_CREDENTIAL),
        secret in "[a-zA-Z]{2}[0-9][a-zA-Z0-9+_!.-]{4,30}[a-z0-9]",
        quotings in 0..3,
    ) {
        let text = |value: &str| (0..quotings).fold(template.replace('§', value), |text, _| format!("err={text:?}"));
        prop_assert_eq!(hide_secrets(&text(&secret)).into_owned(), text("***"));
    }

    #[test]
    fn any_text_is_changed_only_if_it_holds_a_credential(text in r#"(token|PASSWORD|://|[-=:;@"'\\ {é*a]){0,16}"#) {
        prop_assert!(holds_credential(&text) || hide_secrets(&text) == text);
        prop_assert!(str::from_utf8(&hide_secrets_in_bytes(text.as_bytes())).is_ok());
    }
}

#[test]
fn a_credential_may_have_spaces_and_punctuation() {
    for (text, expected) in [
        (r#"variable "DB_PASSWORD=two words\x00": bad"#, r#"variable "DB_PASSWORD=***": bad"#),
        (r#"{"password":"a\"b c","user":"d"}"#, r#"{"password":"***","user":"d"}"#),
        ("Server=db;Password={a;b};Port=1", "Server=db;Password=***;Port=1"),
        ("amqp://app:p@ss@mq/a and amqp://app:a/b@mq", "amqp://app:***@mq/a and amqp://app:***@mq"),
        (r#"cut short: password="ab cd"#, r#"cut short: password="***"#),
    ] {
        assert_eq!(hide_secrets(text), expected);
    }
}

#[test]
fn well_known_tokens_need_no_name() {
    for (prefix, length) in [("ghp_", 36), ("glpat-", 20), ("AKIA", 16), ("eyJ", 60), ("sha256~", 43)] {
        assert_eq!(hide_secrets(&format!("{prefix}{} is bad", "A".repeat(length))), "*** is bad");
    }
}

#[test]
fn ordinary_messages_stay_as_they_are() {
    for text in [
        r#"secret "db-password" not found"#,
        r#"cannot get secret "db-password": connection refused"#,
        r#""Sync failed" secret="shop/tls" key="shop/web""#,
        "secretName: tls, secretKeyRef: {name: a}, tokenFile=/run/token",
        "had untolerated taint {key: value} and dedicated-key=gpu:NoSchedule",
        "pull registry:5000/app:v1@sha256:1234abcd and https://registry:5000/app@sha256:12",
        "pull ghcr.io/acme/vault-token:v1.2",
        "[invalid bearer token, service account token has expired]",
        r#"failed to fetch anonymous token: Get "https://auth/token?scope=pull": EOF"#,
        "Failed to watch *v1.Secret: failed to list a.io/v1, Kind=ExternalSecret: 1 error occurred",
        "invalid signature: crypto/rsa: verification error",
        r#"User "system:serviceaccount:sealed-secret:default" cannot list secrets: denied"#,
        "--anonymous-auth=false --authorization-mode=Node,RBAC --token is required",
        "spec.password: Required value",
        "dial etcd-endpoints://0xc0/127.0.0.1:2379 v3@v3.5",
    ] {
        assert_eq!(hide_secrets(text), text);
    }
}

#[test]
fn a_name_is_known_in_any_case_style() {
    let credentials = "password PGPASSWORD DB_PASSWORD_PROD --oidc-client-secret apiKey myAPIKey x-api-key \
        client-key-data SECRET_KEY_BASE GITHUB_TOKEN_2 .dockerconfigjson";
    let others = "key topologyKey secretName secretKeyRef imagePullSecrets PASSWORD_FILE --token-auth-file bypass \
        --authorization-mode --anonymous-auth automountServiceAccountToken token-cleaner TOKEN_TTL value";
    for (names, expected) in [(credentials, true), (others, false)] {
        names.split(' ').for_each(|name| assert_eq!(is_credential_name(name), expected, "{name}"));
    }
}
