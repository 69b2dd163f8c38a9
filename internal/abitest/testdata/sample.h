enum mode { FIRST, SECOND };
struct pair { int a; long long b; };
#define KEY ((void*)3)

int run(struct opaque* handle, enum mode mode, unsigned long long* size, float share);

int stop_v2(void);
#define stop stop_v2
