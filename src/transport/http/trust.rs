//! Which certificates an HTTPS bot may show: those that the system or `--ca-cert` vouches for.

use crate::error::{Error, Result};
use crate::text_file;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
};
use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds in seconds")]
static PROVIDER: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| rustls::crypto::ring::default_provider().into());

#[derive(Debug, Clone, Default)]
pub struct Trust {
    given: Vec<CertificateDer<'static>>,
    /// Loading the system's roots is slow, and a run without HTTPS never does it.
    standard: OnceLock<Option<Arc<WebPkiServerVerifier>>>,
}

impl Trust {
    pub fn with_file(path: &Path) -> Result<Trust> {
        let text = text_file::read(path, "the certificate file", 8)?;
        let given: Vec<_> =
            CertificateDer::pem_slice_iter(text.as_bytes()).map_while(Result::ok).collect();
        if RootCertStore::empty().add_parsable_certificates(given.iter().cloned()).0 == 0 {
            let advice = "give a PEM file with a -----BEGIN CERTIFICATE----- block";
            return Err(Error::Usage(format!("{} holds no certificate; {advice}", path.display())));
        }
        Ok(Trust { given, ..Trust::default() })
    }

    pub(super) fn into_config(self) -> ClientConfig {
        let mut config = ClientConfig::builder_with_provider(PROVIDER.clone())
            .with_safe_default_protocol_versions()
            .expect("ring supports them")
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(self))
            .with_no_client_auth();
        config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        config
    }

    fn load(&self) -> Option<Arc<WebPkiServerVerifier>> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        roots.add_parsable_certificates(self.given.iter().cloned());
        WebPkiServerVerifier::builder_with_provider(roots.into(), PROVIDER.clone()).build().ok()
    }
}

#[derive(Debug, thiserror::Error)]
#[error("this machine has no root certificates for HTTPS; install them, or give --ca-cert FILE")]
pub(super) struct NoRoots;

/// The standard checks, with one allowance. `openssl req -x509` marks a self-signed certificate
/// as an authority, which they refuse for a server; it passes if it is the very one that was given.
impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        shown: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let standard = self.standard.get_or_init(|| self.load()).as_ref();
        let standard = standard.ok_or_else(|| rustls::OtherError(Arc::new(NoRoots)))?;
        match standard.verify_server_cert(shown, intermediates, name, ocsp, now) {
            // Expiry and an unknown issuer have errors of their own, and are found first.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(_)))
                if self.given.contains(shown) =>
            {
                verify_server_name(&ParsedCertificate::try_from(shown)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, shown, signed, &PROVIDER.signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, shown, signed, &PROVIDER.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        PROVIDER.signature_verification_algorithms.supported_schemes()
    }
}
