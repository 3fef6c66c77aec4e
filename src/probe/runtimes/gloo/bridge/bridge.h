// gloo is C++, and the probe has a C++ runtime of its own. The bridge is a module that shares gloo's.
#pragma once

enum GlooType { kGlooFloat, kGlooDouble, kGlooByte };
enum GlooOp { kGlooSum, kGlooMax, kGlooMin, kGlooProduct };

struct GlooCall {
  const char* method;
  int type;
  int op;
  int root;
  long segment_bytes;  // 0: gloo's own
  void* input;         // null when in place
  void* output;
  const long* input_counts;  // by peer, or one
  const long* output_counts;
};

// How ranks on different nodes learn each other's addresses: all call `gather` together.
struct GlooExchange {
  void (*gather)(const void* context, const char* own, int bytes, char* all);
  const void* context;
};

// These return null, or the text of gloo's exception.
extern "C" {
const char* numport_gloo_connect(const char* folder, int rank, int size, void** group);
const char* numport_gloo_connect_nodes(const GlooExchange* exchange, int rank, int size, void** group);
const char* numport_gloo_call(void* group, const GlooCall* call);
}
