//! The one HTTP client, for model endpoints and pinned URLs.

use std::{sync::Arc, time::Duration};
use ureq::tls::{RootCerts, TlsConfig};

/// It trusts the system's certificates, and returns error statuses as responses. A key is never sent on to where a
/// redirect points.
#[expect(deprecated, reason = "the other provider needs more than a C compiler to build on some systems")]
pub fn client(timeout: Duration) -> ureq::Agent {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    let tls = tls.unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider())).build();
    ureq::Agent::config_builder()
        .tls_config(tls)
        .http_status_as_error(false)
        .timeout_global(Some(timeout))
        .build()
        .into()
}

/// Whether a URL's host names this machine.
pub fn is_loopback(host: &str) -> bool {
    ["127.0.0.1", "localhost", "[::1]"].contains(&host)
}
