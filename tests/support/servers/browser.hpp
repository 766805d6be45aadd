#pragma once

#include <string>

#include "base/json_fwd.hpp"

namespace lockstep::test {

/// Whether Chromium is installed. If not, it reports the test as skipped.
bool has_browser();

/// Runs `probe` after the page, in a browser that can reach nothing. The probe leaves its JSON in
/// `<script id="probe" type="application/json">`.
Json seen_in_browser(const std::string& page, const std::string& probe);

}  // namespace lockstep::test
