//! The one HTTP client, for model endpoints and pinned URLs. It trusts the system's certificates, and returns error
//! statuses as responses.

use anyhow::{Context, Result, bail};
use hyper_util::client::proxy::matcher::Matcher;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use ureq::http::{HeaderMap, Uri, header};
use ureq::tls::{RootCerts, TlsConfig};
use url::Url;

pub type Response = ureq::http::Response<ureq::Body>;

const MAX_REDIRECTS: usize = 10;

/// Follows redirects itself, because each address may need a different proxy.
pub fn get(url: &str, timeout: Duration) -> Result<Response> {
    let mut url = Url::parse(url)?;
    for _ in 0..=MAX_REDIRECTS {
        let response = client(&url, timeout)?.get(url.as_str()).call()?;
        match response.headers().get(header::LOCATION) {
            Some(location) if response.status().is_redirection() => url = url.join(location.to_str()?)?,
            _ => return Ok(response),
        }
    }
    bail!("it redirects more than {MAX_REDIRECTS} times")
}

/// Follows no redirect, so the key and the body go only to `url`.
pub fn post_json(url: &Url, key: Option<&str>, body: &impl serde::Serialize, timeout: Duration) -> Result<Response> {
    let mut request = client(url, timeout)?.post(url.as_str()).content_type("application/json");
    if let Some(key) = key {
        request = request.header(header::AUTHORIZATION, format!("Bearer {key}"));
    }
    Ok(request.send(serde_json::to_vec(body)?)?)
}

#[expect(deprecated, reason = "the other provider needs more than a C compiler to build on some systems")]
fn client(url: &Url, timeout: Duration) -> Result<ureq::Agent> {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .build();
    let proxy = proxy_for(&url.as_str().parse()?, |name| std::env::var(name).ok())?;
    let config = ureq::Agent::config_builder()
        .tls_config(tls)
        .proxy(proxy)
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_global(Some(timeout))
        .build();
    Ok(config.into())
}

/// The proxy that the environment names for a URL. ureq's own choice ignores the scheme and includes loopback.
fn proxy_for(url: &Uri, variable: impl Fn(&str) -> Option<String>) -> Result<Option<ureq::Proxy>> {
    if url.host().is_some_and(|host| is_loopback(host) || host == "0.0.0.0") {
        return Ok(None);
    }
    let in_either_case = |name: &str| {
        let values = [variable(name), variable(&name.to_uppercase())];
        values.into_iter().flatten().find(|value| !value.is_empty())
    };
    let for_scheme = format!("{}_proxy", url.scheme_str().unwrap_or_default());
    let Some(address) = in_either_case(&for_scheme).or_else(|| in_either_case("all_proxy")) else {
        return Ok(None);
    };
    let proxy = ureq::Proxy::new(&address)
        .with_context(|| format!("${} or $ALL_PROXY is not a proxy's URL", for_scheme.to_uppercase()))?;
    // Only the exceptions are matched here, so any well-formed proxy will do.
    let exceptions = in_either_case("no_proxy").unwrap_or_default();
    let matcher = Matcher::builder().all("http://proxy").no(exceptions).build_lossy();
    Ok(matcher.intercept(url).map(|_| proxy))
}

/// Whether a URL's host names this machine.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

/// How long a response asks the client to wait. `Retry-After` holds seconds or a date; `retry-after-ms` is OpenAI's.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| headers.get(name)?.to_str().ok();
    let number = |name: &str| text(name)?.parse::<f64>().ok();
    if let Some(seconds) = number("retry-after-ms").map(|ms| ms / 1000.0).or_else(|| number("retry-after")) {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = httpdate::parse_http_date(text("retry-after")?).ok()?;
    date.duration_since(SystemTime::now()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxy_host(url: &str, environment: &[(&str, &str)]) -> Option<String> {
        let variable = |name: &str| environment.iter().find(|pair| pair.0 == name).map(|pair| pair.1.to_string());
        proxy_for(&url.parse().unwrap(), variable).unwrap().map(|proxy| proxy.host().to_string())
    }

    #[test]
    fn the_proxy_is_the_one_for_the_scheme() {
        let all = [("HTTPS_PROXY", "http://secure:1"), ("http_proxy", "plain:2"), ("ALL_PROXY", "socks5://any:3")];
        assert_eq!(proxy_host("https://api.example", &all).unwrap(), "secure");
        assert_eq!(proxy_host("http://api.example", &all).unwrap(), "plain");
        assert_eq!(proxy_host("https://api.example", &all[1..]).unwrap(), "any");
        assert_eq!(proxy_host("http://api.example", &all[..1]), None);
        assert_eq!(proxy_host("https://api.example", &[("https_proxy", ""), all[0]]).unwrap(), "secure");
    }

    #[test]
    fn loopback_and_the_exceptions_have_no_proxy() {
        let environment = [("ALL_PROXY", "http://any:3"), ("NO_PROXY", "corp.example, 192.0.2.0/24")];
        for host in ["LocalHost:80", "127.0.0.2", "[::1]:8", "0.0.0.0", "corp.example", "a.corp.example", "192.0.2.7"] {
            assert_eq!(proxy_host(&format!("http://{host}/v1"), &environment), None, "{host}");
        }
        for host in ["notcorp.example", "localhost.example", "198.51.100.1"] {
            assert!(proxy_host(&format!("http://{host}/v1"), &environment).is_some(), "{host}");
        }
    }

    #[test]
    fn a_wait_is_given_in_seconds_in_milliseconds_or_as_a_date() {
        let wait = |name: &str, value: &str| {
            retry_after(&HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]))
        };
        assert_eq!(wait("retry-after", "20"), Some(Duration::from_secs(20)));
        assert_eq!(wait("retry-after-ms", "1500"), Some(Duration::from_millis(1500)));
        let in_an_hour = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600));
        assert!((3000..=3600).contains(&wait("retry-after", &in_an_hour).unwrap().as_secs()));
        for nonsense in ["-1", "soon", "inf"] {
            assert_eq!(wait("retry-after", nonsense), None);
        }
    }
}
