-- wrk's script. It sends the requests of a file in turn; a line is a method, a path and a token.
local requests, sent = {}, 0

function init(args)
  for line in io.lines(args[1]) do
    local method, path, token = line:match("(%S+) (%S+) (%S+)")
    requests[#requests + 1] = wrk.format(method, path, { Authorization = "Bearer " .. token })
  end
end

function request()
  sent = sent % #requests + 1
  return requests[sent]
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format('{"requests":%d,"seconds":%f,"p99":%f,"failed":%d}', summary.requests, summary.duration / 1e6,
    latency:percentile(99) / 1e3, errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
