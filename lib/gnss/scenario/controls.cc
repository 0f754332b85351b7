// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/scenario/controls.h"

#include "gnss/scenario/checks.h"

namespace gr::gpuwave::gnss {

namespace {

//! Filters and interpolation look back a little.
constexpr double look_back_s = 1;
constexpr size_t most_rules = 10000;

//! Whether `later`, once it has begun, leaves nothing for `rule` to decide.
bool hides(const level_rule& later, const level_rule& rule)
{
    return later.end_s >= rule.end_s &&
           (later.satellites.none() || later.satellites == rule.satellites) &&
           (later.signals.empty() || later.signals == rule.signals) &&
           (later.cn0_dbhz || !(rule.cn0_dbhz || rule.ramp_to_dbhz)) &&
           (later.is_on || !rule.is_on);
}

} // namespace

selection::selection(const std::string& key, const scenario::selection& given)
    : begin_s(checked(key + "' begin", given.begin, 0, longest_time_s, "s")),
      end_s(given.end ? checked(key + "' end", *given.end, begin_s, longest_time_s, "s")
                      : HUGE_VAL)
{
    // Filters see a little of the time before the start.
    begin_s = begin_s == 0 ? -look_back_s : begin_s;
    for (const satellite& sat : satellites_named(key, given.satellites)) {
        satellites.set(sat.index());
    }
    for (const std::string& name : given.signals) {
        signals.push_back(signal_named(name, key).name);
    }
}

bool selection::holds(satellite sat, const signal& signal) const
{
    return (satellites[sat.index()] || satellites.none()) &&
           (signals.empty() ||
            std::find(signals.begin(), signals.end(), signal.name) != signals.end());
}

level_rule::level_rule(const std::string& key, const scenario::level& given)
    : selection(key, given), cn0_dbhz(given.cn0), ramp_to_dbhz(given.ramp_to), is_on(given.on)
{
    checked_cn0(key + "' cn0", cn0_dbhz.value_or(0));
    checked_cn0(key + "' ramp_to", ramp_to_dbhz.value_or(0));
    if (!cn0_dbhz && !ramp_to_dbhz && !is_on) {
        throw std::invalid_argument(key + " must each have cn0, ramp_to or on");
    }
    if (ramp_to_dbhz && !given.end) {
        throw std::invalid_argument(key + " must have an end for ramp_to");
    }
}

site site_from(const std::vector<double>& position)
{
    require_count("position", position, 3, "latitude, longitude and height");
    return {checked("position's latitude", position[0], -90, 90, "degrees"),
            checked("position's longitude", position[1], -180, 360, "degrees"),
            checked("position's height", position[2], lowest_height_m, greatest_height_m, "m")};
}

std::optional<double>
controls::cn0_dbhz(const path_setup& path, double regime_s, double t_s) const
{
    double cn0 = path.cn0_dbhz;
    bool is_on = true;
    for (const level_rule& rule : rules) {
        if (regime_s < rule.begin_s || regime_s >= rule.end_s ||
            !rule.holds(path.sat, *path.signal)) {
            continue;
        }
        is_on = rule.is_on.value_or(is_on);
        cn0 = rule.cn0_dbhz.value_or(cn0);
        if (const double begin_s = std::max(rule.begin_s, 0.0);
            rule.ramp_to_dbhz && rule.end_s > begin_s) {
            cn0 += (*rule.ramp_to_dbhz - cn0) *
                   std::clamp((t_s - begin_s) / (rule.end_s - begin_s), 0.0, 1.0);
        }
    }
    return is_on && regime_s >= path.begin_s && regime_s < path.end_s
               ? std::optional(cn0 + path.gain_db)
               : std::nullopt;
}

void controls::add(const level_rule& rule)
{
    if (rules.size() == most_rules) {
        throw std::invalid_argument(fmt::format("levels may be at most {}", most_rules));
    }
    rules.push_back(rule);
    add_cuts(rule);
}

void controls::add_cuts(const selection& span)
{
    for (const double t_s : {span.begin_s, span.end_s}) {
        if (std::isfinite(t_s)) {
            cuts_s.insert(std::upper_bound(cuts_s.begin(), cuts_s.end(), t_s), t_s);
        }
    }
}

controls
controls::after(const live_command& command, double now_s, double acceleration_m_s2) const
{
    if (command.time.value_or(now_s) < now_s) {
        throw std::invalid_argument(fmt::format(
            "time is {}, but the samples up to {} s have been made", *command.time, now_s));
    }
    const double t_s = checked("time", command.time.value_or(now_s), 0, longest_time_s, "s");
    const double past_s = now_s - look_back_s;
    controls next{
        receiver, {}, {std::lower_bound(cuts_s.begin(), cuts_s.end(), past_s), cuts_s.end()}};
    for (auto rule = rules.begin(); rule != rules.end(); ++rule) {
        const auto hides_it = [&](const level_rule& later) {
            return later.begin_s <= past_s && hides(later, *rule);
        };
        if (rule->end_s > past_s && std::none_of(rule + 1, rules.end(), hides_it)) {
            next.rules.push_back(*rule);
        }
    }

    const bool moves = !command.position.empty() || !command.velocity.empty();
    if (moves) {
        std::optional<vector3> velocity;
        if (!command.velocity.empty()) {
            require_count("velocity", command.velocity, 3, "east, north and up");
            velocity = {command.velocity[0], command.velocity[1], command.velocity[2]};
            checked("velocity", velocity->length(), 0, greatest_speed_m_s, "m/s");
        }
        next.receiver =
            steered(receiver, t_s,
                    command.position.empty() ? std::nullopt
                                             : std::optional(site_from(command.position)),
                    velocity, acceleration_m_s2, past_s);
    }
    if (!moves || command.cn0 || command.ramp_to || command.on) {
        scenario::level level = command;
        level.begin = t_s;
        next.add({"commands", level});
    }
    return next;
}

} // namespace gr::gpuwave::gnss
