// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/back_end_trials.h"

#include <algorithm>
#include <cmath>

namespace gr::gpuwave {

void back_end_trials::size_class::judge()
{
    // A median leaves out a kernel's loading, and a thread that was put aside.
    const auto median_from = [this](size_t first) {
        duration* const own = &times.at(first);
        std::sort(own, own + trial_jobs);
        return std::max(own[trial_jobs / 2], duration(1));
    };
    const duration cpu = median_from(0);
    const duration gpu = median_from(trial_jobs);
    has_cpu_won = cpu < gpu;
    // The loser's jobs take no more than a hundredth of the time.
    jobs_to_next_trial = 100 * trial_jobs * std::max(cpu, gpu) / std::min(cpu, gpu);
}

bool back_end_trials::picks_cpu(size_t bytes)
{
    pass_over();
    if (bytes <= least_bytes || bytes >= long_bytes) {
        return bytes <= least_bytes;
    }
    size_class& own =
        d_classes.at(size_t(sizes_per_octave * std::log2(double(bytes) / least_bytes)));
    if (own.jobs == own.times.size()) {
        own.judge();
    } else if (own.jobs == own.jobs_to_next_trial) {
        own.jobs = 0;
    }
    const size_t job = own.jobs++;
    if (job >= own.times.size()) {
        return own.has_cpu_won;
    }
    d_latest = &own.times.at(job);
    *d_latest = {};
    return job < trial_jobs;
}

void back_end_trials::stop_clock(clock::time_point now)
{
    if (is_timing()) {
        *d_latest += now - d_started;
    }
}

} // namespace gr::gpuwave
