// Numbers for people: no more digits than their error supports.
#pragma once

#include <string>

namespace tombola {

/// To the place of the second digit of `error`. Ten digits if the error is 0, seven if it is NaN.
std::string rounded_to_error(double x, double error);
/// "77.647 to 77.655", with both ends in one notation.
std::string interval_text(double low, double high, double error);
/// "77.6513 ± 0.0021", or the value alone if there is no error to show, or "unknown".
std::string with_error_text(double value, double error);
std::string significant(double x, int digits);
/// "0.052 s", "3.4 s", "2 min 05 s", "3 h 20 min"
std::string duration_text(double seconds);

}  // namespace tombola
