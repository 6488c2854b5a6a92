//! Which certificates an HTTPS bot may show: those that the system or `--ca-cert` vouches for.

use crate::error::{Error, Result};
use crate::text_file;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
};
use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

#[derive(Debug, Clone, Default)]
pub struct Trust {
    given: Vec<CertificateDer<'static>>,
    /// Loading the system's roots is slow, and a run without HTTPS never does it.
    verifier: OnceCell<Result<Arc<Verifier>, String>>,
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

    pub(super) fn config(&self, needs_roots: bool) -> Result<ClientConfig, String> {
        let builder = ClientConfig::builder_with_provider(provider());
        let builder =
            builder.with_safe_default_protocol_versions().map_err(|error| error.to_string())?;
        let builder = if needs_roots {
            let verifier = self.verifier.get_or_init(|| self.load()).clone()?;
            builder.dangerous().with_custom_certificate_verifier(verifier)
        } else {
            builder.with_root_certificates(RootCertStore::empty())
        };
        let mut config = builder.with_no_client_auth();
        config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        Ok(config)
    }

    fn load(&self) -> Result<Arc<Verifier>, String> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        roots.add_parsable_certificates(self.given.iter().cloned());
        let standard = WebPkiServerVerifier::builder_with_provider(roots.into(), provider()).build().map_err(|_| {
            "this machine has no root certificates for HTTPS; install them, or give --ca-cert FILE"
        })?;
        Ok(Arc::new(Verifier { standard, given: self.given.clone() }))
    }
}

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds in seconds")]
fn provider() -> Arc<CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}

/// The standard checks, with one allowance. `openssl req -x509` marks a self-signed certificate
/// as an authority, which they refuse for a server; it passes if it is the very one that was given.
#[derive(Debug)]
struct Verifier {
    standard: Arc<WebPkiServerVerifier>,
    given: Vec<CertificateDer<'static>>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        shown: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        match self.standard.verify_server_cert(shown, intermediates, name, ocsp, now) {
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
        self.standard.verify_tls12_signature(message, shown, signed)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.standard.verify_tls13_signature(message, shown, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.standard.supported_verify_schemes()
    }
}
