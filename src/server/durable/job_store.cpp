#include "server/durable/job_store.h"

#include <fcntl.h>

#include <cerrno>
#include <chrono>

#include "base/ascii.h"
#include "base/error.h"
#include "hub/url.h"
#include "server/reply_values.h"

namespace voxmill {
namespace {

namespace fs = std::filesystem;

constexpr int kJobFormat = 2;

// A server that never answers must not hold up the results of the others, nor a client with many such servers.
constexpr double kMostDeliveriesToOneServer = 4;
constexpr double kMostDeliveriesOfOneClient = 24;

// A result is written before its audio is removed, so a spool that filled the disk could never empty.
constexpr std::uintmax_t kReservedBytes = 64 << 20;

double unix_seconds() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

// A file's name is safe only once its folder is on disk.
void sync_folder(const fs::path& folder) {
  const FileDescriptor opened(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!opened || ::fsync(opened.get()) != 0) {
    throw Error(ErrorCode::write_failed, "cannot write {}: {}", folder.native(), describe_errno(errno));
  }
}

// A folder that was there may be a shared volume, so its mode stays, and all is kept in one below it.
fs::path private_folder_in(const fs::path& state_folder) {
  fs::path folder = state_folder / "jobs";
  try {
    if (fs::create_directories(state_folder)) fs::permissions(state_folder, fs::perms::owner_all);
    fs::create_directories(folder / "spool");
    fs::permissions(folder, fs::perms::owner_all);
  } catch (const fs::filesystem_error& error) {
    throw Error(ErrorCode::write_failed, "cannot keep jobs in {}: {}; give another --state-dir", state_folder.native(),
                error.code().message());
  }
  sync_folder(state_folder);
  return folder;
}

}  // namespace

JobStore::JobStore(const fs::path& state_folder)
    : folder_(private_folder_in(state_folder)), spool_(folder_ / "spool"), database_(folder_ / "jobs.sqlite") {
  if (format() > kJobFormat) {
    throw Error(ErrorCode::usage, "the jobs in {} have format version {}; use the later voxmill that wrote them",
                folder_.native(), format());
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(spool_)) {
    const std::string id = entry.path().filename();
    const std::optional<JobState> job = find(id);
    if (!job || !is_among(job->status, "queued running")) remove_audio(id);
  }
  try {
    recover();
  } catch (const Error&) {
    if (fs::space(folder_).available >= kReservedBytes) throw;
  }
}

// Zero before there is a table.
int JobStore::format() { return std::stoi(database_.run("PRAGMA user_version")[0][0]); }

void JobStore::recover() {
  const std::lock_guard lock(recovering_);
  if (has_recovered_) return;
  if (format() == 0) {
    database_.run_together(
        "CREATE TABLE jobs (id TEXT PRIMARY KEY, status TEXT DEFAULT 'queued', starts INTEGER DEFAULT 0, finished "
        "REAL, "
        "delivery TEXT, tries INTEGER DEFAULT 0, due REAL, ended REAL, query TEXT, url TEXT, callback TEXT, method "
        "TEXT, "
        "receiver TEXT, result TEXT);"
        "CREATE INDEX by_status ON jobs (status, starts > 3);"
        "CREATE INDEX by_due ON jobs (delivery, tries, due, receiver);"
        "CREATE INDEX by_end ON jobs (ended); PRAGMA user_version = 1");
  }
  if (format() == 1) {
    database_.run_together("ALTER TABLE jobs ADD COLUMN client TEXT DEFAULT ''; PRAGMA user_version = 2");
  }
  database_.run_in_place(
      "UPDATE jobs SET status = 'queued', due = NULL WHERE status = 'running' OR (status = 'queued' AND due)");
  database_.run_in_place("UPDATE jobs SET delivery = 'due' WHERE delivery = 'sending'");
  has_recovered_ = true;
}

void JobStore::add(const StoredJob& job, const AudioWriter& write_audio) {
  recover();
  try {
    if (job.url.empty()) {
      AtomicFile audio(spool_ / job.id);
      write_audio(audio);
      if (fs::space(spool_).available < kReservedBytes)
        throw Error(ErrorCode::write_failed, "the disk for jobs is full");
      audio.commit();
      sync_folder(spool_);
    }
    database_.run("INSERT INTO jobs (id, query, url, callback, method, receiver, client) VALUES (?, ?, ?, ?, ?, ?, ?)",
                  {job.id, job.query, job.url, job.callback, job.callback_method,
                   public_url(server_in_url(job.callback)), job.client});
  } catch (...) {
    remove_audio(job.id);
    throw;
  }
}

// A job that keeps ending the process goes behind the others.
std::optional<StoredJob> JobStore::claim_job(const std::vector<std::string>& busy,
                                             const std::vector<std::string>& fetching) {
  recover();
  const Database::Rows rows = database_.run(
      "UPDATE jobs SET status = 'running', starts = starts + 1 WHERE rowid = (SELECT rowid FROM jobs WHERE status = "
      "'queued' AND coalesce(due, 0) <= ? AND client NOT IN (SELECT value FROM json_each(?)) AND "
      "(url = '' OR client NOT IN (SELECT value FROM json_each(?))) ORDER BY starts > 3, rowid LIMIT 1) "
      "RETURNING id, query, url, callback, method, client, starts",
      {unix_seconds(), json_text(nlohmann::json(busy)), json_text(nlohmann::json(fetching))});
  if (rows.empty()) return std::nullopt;
  return StoredJob{rows[0][0], rows[0][1], rows[0][2], rows[0][3], rows[0][4], rows[0][5], std::stoi(rows[0][6])};
}

FileDescriptor JobStore::open_audio(const std::string& id) const {
  FileDescriptor audio(::open((spool_ / id).c_str(), O_RDONLY | O_CLOEXEC));
  if (audio) return audio;
  // Only a file that is gone fails the job.
  throw Error(errno == ENOENT ? ErrorCode::not_found : ErrorCode::write_failed, "cannot open the stored audio: {}",
              describe_errno(errno));
}

void JobStore::put_back(const std::string& id) {
  database_.run("UPDATE jobs SET status = 'queued', starts = starts - 1 WHERE id = ?", {id});
}

void JobStore::postpone_job(const std::string& id, double seconds) {
  database_.run("UPDATE jobs SET status = 'queued', due = ? WHERE id = ?", {unix_seconds() + seconds, id});
}

void JobStore::finish(const std::string& id, bool has_failed, const std::string& result) {
  database_.run(
      "UPDATE jobs SET status = ?2, result = ?3, finished = ?4, delivery = 'due', due = ?4, query = NULL, url = NULL "
      "WHERE id = ?1",
      {id, has_failed ? "failed" : "done", result, unix_seconds()});
  remove_audio(id);
}

std::optional<Delivery> JobStore::claim_delivery() {
  recover();
  Database::Rows rows = database_.run(
      "UPDATE jobs SET delivery = 'sending' WHERE rowid = (SELECT rowid FROM jobs WHERE delivery = 'due' AND due <= ?1 "
      "AND receiver NOT IN (SELECT receiver FROM jobs WHERE delivery = 'sending' GROUP BY receiver HAVING count(*) >= "
      "?2) AND client NOT IN (SELECT client FROM jobs WHERE delivery = 'sending' GROUP BY client HAVING count(*) >= "
      "?3) "
      "ORDER BY tries, due LIMIT 1) RETURNING id, callback, method, result, tries, ?1 - finished",
      {unix_seconds(), kMostDeliveriesToOneServer, kMostDeliveriesOfOneClient});
  if (rows.empty()) return std::nullopt;
  std::vector<std::string>& row = rows[0];
  return Delivery{row[0], row[1], row[2], std::move(row[3]), std::stoi(row[4]), std::stod(row[5])};
}

void JobStore::postpone_delivery(const std::string& id, double seconds) {
  database_.run("UPDATE jobs SET delivery = 'due', tries = tries + 1, due = ? WHERE id = ?",
                {unix_seconds() + seconds, id});
}

void JobStore::end_delivery(const std::string& id, bool has_arrived) {
  database_.run(
      "UPDATE jobs SET delivery = ?, tries = tries + 1, ended = ?, callback = NULL, receiver = NULL, client = NULL "
      "WHERE id = ?",
      {has_arrived ? "delivered" : "abandoned", unix_seconds(), id});
}

std::optional<JobState> JobStore::find(const std::string& id) {
  if (format() == 0) return std::nullopt;
  Database::Rows rows = database_.run(
      "SELECT status, iif(ended IS NULL, 'pending', delivery), tries, result FROM jobs WHERE id = ?", {id});
  if (rows.empty()) return std::nullopt;
  return JobState{rows[0][0], rows[0][1], std::stoi(rows[0][2]), std::move(rows[0][3])};
}

bool JobStore::erase(const std::string& id) {
  // Only an id in the table may name a file. The audio goes first, which makes room on a full disk.
  if (!find(id)) return false;
  remove_audio(id);
  database_.run_in_place("DELETE FROM jobs WHERE id = ?", {id});
  return true;
}

void JobStore::erase_ended_before(double seconds_ago) {
  if (format() == 0) return;
  // One at a time, so that the journal fits the reserve.
  for (const auto& row : database_.run("SELECT id FROM jobs WHERE ended < ?", {unix_seconds() - seconds_ago})) {
    database_.run_in_place("DELETE FROM jobs WHERE id = ?", {row[0]});
  }
  database_.fill_reserve();
}

int JobStore::count_waiting() {
  if (format() == 0) return 0;
  return std::stoi(database_.run("SELECT count(*) FROM jobs WHERE status IN ('queued', 'running')")[0][0]);
}

std::map<std::string, int> JobStore::count_waiting_by_client() {
  recover();
  std::map<std::string, int> counts;
  for (const auto& row :
       database_.run("SELECT client, count(*) FROM jobs WHERE status IN ('queued', 'running') GROUP BY client")) {
    counts[row[0]] = std::stoi(row[1]);
  }
  return counts;
}

int JobStore::count_undelivered() {
  if (format() == 0) return 0;
  return std::stoi(database_.run("SELECT count(*) FROM jobs WHERE delivery IN ('due', 'sending')")[0][0]);
}

void JobStore::remove_audio(const std::string& id) const { ::unlink((spool_ / id).c_str()); }

}  // namespace voxmill
