// SPDX-License-Identifier: GPL-3.0-or-later
#include "files.h"

#include "progress_line.h"

#include <gnuradio/io_signature.h>
#include <gnuradio/sync_block.h>
#include <gnuradio/top_block.h>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <filesystem>

namespace gr::gpuwave::command {
namespace {

constexpr int signal_status_base = 128; // As shells report a death by signal.
constexpr int poll_ms = 100;

std::atomic<int> stop_signal{0};
int sample_output = STDOUT_FILENO;

class file_block : public gr::sync_block
{
public:
    ~file_block() override { close(d_descriptor); }

    const std::string& error() const { return d_error; }

protected:
    file_block(const std::string& path, size_t item_bytes, bool reads)
        : gr::sync_block(reads ? "input" : "output",
                         ports(reads ? 0 : 1, item_bytes),
                         ports(reads ? 1 : 0, item_bytes)),
          d_path(path), d_item_bytes(item_bytes),
          d_descriptor(
              path == "-"
                  ? dup(reads ? STDIN_FILENO : sample_output)
                  : open(path.c_str(), reads ? O_RDONLY : O_WRONLY | O_CREAT | O_TRUNC, 0666))
    {
        if (d_descriptor < 0) {
            throw std::runtime_error(fmt::format("{}: cannot be {}: {}", path,
                                                 reads ? "read" : "written",
                                                 std::strerror(errno)));
        }
    }

    int fail(const std::string& cause)
    {
        d_error = fmt::format("{}: {}", d_path, cause);
        return WORK_DONE;
    }

    bool is_ready_for(short event) const
    {
        pollfd watched{d_descriptor, event, 0};
        return poll(&watched, 1, poll_ms) > 0;
    }

    size_t item_bytes() const { return d_item_bytes; }
    int descriptor() const { return d_descriptor; }

private:
    static gr::io_signature::sptr ports(int count, size_t item_bytes)
    {
        return gr::io_signature::make(count, count, int(item_bytes));
    }

    std::string d_path;
    size_t d_item_bytes;
    int d_descriptor;
    std::string d_error;
};

class input_block : public file_block
{
public:
    input_block(const std::string& path, size_t item_bytes) : file_block(path, item_bytes, true)
    {
        struct stat status {
        };
        fstat(descriptor(), &status);
        if (S_ISDIR(status.st_mode)) {
            fail("cannot be read: it is a directory");
        } else if (S_ISREG(status.st_mode) && status.st_size % item_bytes != 0) {
            fail(fmt::format("its {} bytes are not a whole number of {}-byte samples",
                             status.st_size, item_bytes));
        }
        if (!error().empty()) {
            throw std::runtime_error(error());
        }
    }

    int work(int noutput_items,
             gr_vector_const_void_star& /*inputs*/,
             gr_vector_void_star& outputs) override
    {
        auto* const out = static_cast<char*>(outputs[0]);
        size_t filled = 0;
        while (filled == 0 || filled % item_bytes() != 0) {
            if (stop_signal != 0 || !error().empty()) {
                return WORK_DONE;
            }
            if (!is_ready_for(POLLIN)) {
                continue;
            }
            const ssize_t size =
                read(descriptor(), out + filled, noutput_items * item_bytes() - filled);
            if (size < 0) {
                return fail(fmt::format("cannot be read: {}", std::strerror(errno)));
            }
            if (size == 0) {
                if (filled > 0) {
                    fail(fmt::format("it ends within a {}-byte sample", item_bytes()));
                }
                return filled < item_bytes() ? WORK_DONE : int(filled / item_bytes());
            }
            filled += size;
        }
        return int(filled / item_bytes());
    }
};

class output_block : public file_block
{
public:
    output_block(const std::string& path,
                 size_t item_bytes,
                 std::optional<double> expected_bytes = std::nullopt)
        : file_block(path, item_bytes, false), d_progress(expected_bytes)
    {}

    bool stop() override
    {
        d_progress.finish();
        return true;
    }

    int work(int noutput_items,
             gr_vector_const_void_star& inputs,
             gr_vector_void_star& /*outputs*/) override
    {
        const size_t bytes = noutput_items * item_bytes();
        size_t done = 0;
        while (done < bytes && (stop_signal == 0 || done % item_bytes() != 0)) {
            const ssize_t size =
                write(descriptor(), static_cast<const char*>(inputs[0]) + done, bytes - done);
            if (size >= 0) {
                done += size;
            } else if (errno == EPIPE) {
                stop_signal = SIGPIPE;
                return WORK_DONE;
            } else if (errno == EAGAIN) {
                is_ready_for(POLLOUT);
            } else if (errno != EINTR) {
                fail(fmt::format("cannot be written: {}", std::strerror(errno)));
                // A full disk may have taken part of a sample. What is no file cannot be cut,
                // and needs no cut.
                [[maybe_unused]] const int ignored =
                    done % item_bytes() == 0
                        ? 0
                        : ftruncate(descriptor(), lseek(descriptor(), 0, SEEK_CUR) -
                                                      off_t(done % item_bytes()));
                return WORK_DONE;
            }
        }
        d_progress.add(bytes);
        return stop_signal == 0 ? noutput_items : WORK_DONE;
    }

private:
    progress_line d_progress;
};

//! Before any output is emptied.
void require_writable(const std::string& path)
{
    std::error_code absent;
    const std::filesystem::path whole = std::filesystem::absolute(path, absent);
    if (path != "-" &&
        access((std::filesystem::exists(whole, absent) ? whole : whole.parent_path() / ".")
                   .c_str(),
               W_OK) != 0) {
        throw std::runtime_error(
            fmt::format("{}: cannot be written: {}", path, std::strerror(errno)));
    }
}

} // namespace

void prepare_for_streaming()
{
    // Warnings such as a padded frame must show whatever GNU Radio's preferences say.
    gr::logging& logging = gr::logging::singleton();
    logging.set_default_level(gr::log_level::info);
    std::static_pointer_cast<spdlog::sinks::dist_sink_mt>(logging.default_backend())
        ->set_sinks({});
    logging.add_default_console_sink();
    sample_output = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    struct sigaction action {
    };
    action.sa_handler = [](int number) { stop_signal = number; };
    action.sa_flags = SA_RESETHAND | SA_RESTART; // A second one ends the process at once.
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    // These then show as errors of write().
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
}

bool is_recording(const std::string& path)
{
    std::error_code absent;
    const auto status = std::filesystem::status(path, absent);
    return path != "-" && path != "/dev/stdout" &&
           (!std::filesystem::exists(status) || std::filesystem::is_regular_file(status));
}

void require_distinct(const std::string& output, const std::vector<std::string>& others)
{
    namespace fs = std::filesystem;
    std::error_code absent;
    const auto resolved = [&](const std::string& path) {
        return fs::weakly_canonical(fs::absolute(path, absent), absent);
    };
    for (const std::string& other : others) {
        if (is_recording(output) &&
            (fs::equivalent(output, other, absent) || resolved(output) == resolved(other))) {
            throw std::invalid_argument(
                fmt::format("the output {} is the same file as {}", output, other));
        }
    }
}

std::string
device_for(const std::string& asked, const std::string& input, uint64_t least_gpu_bytes)
{
    std::error_code no_size;
    const uint64_t bytes =
        std::filesystem::file_size(input == "-" ? "/dev/stdin" : input, no_size);
    return asked == "auto" && !no_size && bytes < least_gpu_bytes ? "cpu" : asked;
}

void write_text(const std::string& path, const std::string& text)
{
    output_block output(path, 1);
    gr_vector_const_void_star bytes{text.data()};
    gr_vector_void_star none;
    output.work(int(text.size()), bytes, none);
    if (!output.error().empty()) {
        throw std::runtime_error(output.error());
    }
}

int stream(const stream_files& files,
           const std::shared_ptr<block>& block,
           const std::function<void()>& on_open)
{
    const auto flowgraph = gr::make_top_block("gpuwave");
    std::vector<std::shared_ptr<file_block>> ends;
    std::vector<std::string> others;
    if (files.input) {
        flowgraph->connect(ends.emplace_back(gnuradio::make_block_sptr<input_block>(
                               *files.input, block->input_signature()->sizeof_stream_item(0))),
                           0, block, 0);
        others.push_back(*files.input == "-" ? "/dev/stdin" : *files.input);
    }
    for (const std::string& output : files.outputs) {
        require_distinct(output, others);
        require_writable(output);
        others.push_back(output);
    }
    for (size_t port = 0; port < files.outputs.size(); ++port) {
        const std::string& output = files.outputs[port];
        flowgraph->connect(block, int(port),
                           ends.emplace_back(gnuradio::make_block_sptr<output_block>(
                               output == "/dev/stdout" ? "-" : output,
                               block->output_signature()->sizeof_stream_item(int(port)),
                               port == 0 ? files.output_bytes : std::nullopt)),
                           0);
    }
    if (on_open) {
        on_open();
    }
    flowgraph->run();
    if (!block->error().empty()) {
        throw std::runtime_error(block->error());
    }
    for (const auto& end : ends) {
        if (!end->error().empty()) {
            throw std::runtime_error(end->error());
        }
    }
    return stop_signal == 0 ? 0 : signal_status_base + stop_signal;
}

} // namespace gr::gpuwave::command
