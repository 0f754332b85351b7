// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>

#include <string>

namespace gr::gpuwave {

/*!
 * What all blocks of this module share.
 *
 * Each takes a `device`: "auto" (a GPU if there is one), "cpu", "cuda" or "cuda:N". Bad
 * arguments throw in make(). Each run of a flowgraph starts the block's stream anew, while
 * lock() and unlock() continue it, less the items that GNU Radio drops from every buffer.
 */
class block : public virtual gr::block
{
public:
    //! Where the block runs: "cpu" or "cuda:N".
    virtual std::string device() const = 0;

    //! Why the block ended its stream early in the latest run, or nothing if it did not.
    virtual std::string error() const = 0;
};

} // namespace gr::gpuwave
