#include "exchange/transport/tls.hpp"

#include <utility>

#include <boost/asio/ssl/context.hpp>

#include "base/error.hpp"

namespace lockstep {
namespace {

namespace ssl = boost::asio::ssl;

TlsContext make_context(ssl::context::method method) {
  auto context = std::make_shared<ssl::context>(method);
  context->set_options(ssl::context::no_tlsv1 | ssl::context::no_tlsv1_1);
  return context;
}

template <class Load>
void load_pem(const std::filesystem::path& file, std::string_view content, const Load& load) {
  if (!exists(file)) throw InputError("{} does not exist; check the path", file.string());
  try {
    load(file.string());
  } catch (const boost::system::system_error& error) {
    throw InputError("{} cannot be used ({}); give {} in PEM format", file.string(),
                     error.code().message(), content);
  }
}

}  // namespace

TlsContext client_tls(const std::filesystem::path& ca_file) {
  auto context = make_context(ssl::context::tls_client);
  context->set_verify_mode(ssl::verify_peer);
  if (ca_file.empty()) {
    context->set_default_verify_paths();
  } else {
    load_pem(ca_file, "certificates", [&](const auto& file) { context->load_verify_file(file); });
  }
  return context;
}

TlsContext server_tls(const std::filesystem::path& certificate, const std::filesystem::path& key) {
  auto context = make_context(ssl::context::tls_server);
  load_pem(certificate, "a certificate",
           [&](const auto& file) { context->use_certificate_chain_file(file); });
  load_pem(key, "the certificate's private key",
           [&](const auto& file) { context->use_private_key_file(file, ssl::context::pem); });
  return context;
}

}  // namespace lockstep
