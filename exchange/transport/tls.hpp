#pragma once

#include <filesystem>
#include <memory>

namespace boost::asio::ssl {
class context;
}

namespace lockstep {

/// The certificates and settings that TLS connections share.
using TlsContext = std::shared_ptr<boost::asio::ssl::context>;

/// Trusts the system's authorities, or those of `ca_file` alone where that is not empty.
TlsContext client_tls(const std::filesystem::path& ca_file = {});

TlsContext server_tls(const std::filesystem::path& certificate, const std::filesystem::path& key);

}  // namespace lockstep
