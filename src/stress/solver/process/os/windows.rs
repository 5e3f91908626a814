//! Process control on Windows: each run has its own job object. The items are documented in
//! `unix/`.
//!
//! All descendants of a process stay in its job object. Windows terminates them when the last
//! handle to the job object is closed, even if this process is killed.

use std::fs::{self, File};
use std::io::{self, Read};
use std::marker::PhantomData;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::System::Diagnostics::Debug::{
    GetErrorMode, SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JOBOBJECTINFOCLASS, JobObjectBasicAccountingInformation,
    JobObjectBasicProcessIdList, JobObjectExtendedLimitInformation, QueryInformationJobObject,
    SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Pipes::PeekNamedPipe;
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION,
    PROCESS_VM_READ, WaitForSingleObject,
};

use super::{PeakMemory, ProcessExit};

#[link(name = "ntdll")]
unsafe extern "system" {
    /// Used instead of `ResumeThread`, which needs a thread handle that `std` does not expose.
    fn NtResumeProcess(process: HANDLE) -> i32;
}

pub(crate) struct Monitor;

pub(crate) struct Launcher<'a> {
    command: Command,
    monitor: PhantomData<&'a Monitor>,
}

pub(crate) struct Process<'a> {
    child: Child,
    job_object: OwnedHandle,
    pipes: [Option<File>; 2],
    succeeded: Option<bool>,
    peak_bytes: u64,
    launcher: PhantomData<&'a mut ()>,
}

/// A `JOBOBJECT_BASIC_PROCESS_ID_LIST` with capacity for 256 process IDs.
#[repr(C)]
struct ProcessIds {
    assigned_count: u32,
    listed_count: u32,
    ids: [usize; 256],
}

impl Monitor {
    /// Ignores the stack size, which on Windows is set when the solver is linked.
    pub(crate) fn new(_: u64, _: Option<&Path>) -> Self {
        // Children inherit the error mode. Without it, a crash would block on a dialog box.
        // SAFETY: both calls only take and return integer flags.
        unsafe { SetErrorMode(GetErrorMode() | SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
        Self
    }
}

impl<'a> Launcher<'a> {
    pub(crate) fn new(_: &'a Monitor, mut command: Command) -> Self {
        // Start suspended, so that the child joins its job object before it can spawn processes.
        // The new process group keeps Ctrl-C from reaching it.
        command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        Self { command, monitor: PhantomData }
    }

    pub(crate) fn spawn_process(&mut self, stdin: Stdio) -> io::Result<Process<'_>> {
        let job_object = create_job_object()?;
        let mut child = self.command.stdin(stdin).spawn()?;
        // SAFETY: both handles are open.
        let is_running = unsafe {
            AssignProcessToJobObject(job_object.as_raw_handle(), child.as_raw_handle()) != 0
                && NtResumeProcess(child.as_raw_handle()) >= 0
        };
        if !is_running {
            let error = io::Error::last_os_error();
            let _ = child.kill();
            return Err(error);
        }
        let pipes = [
            child.stdout.take().map(OwnedHandle::from),
            child.stderr.take().map(OwnedHandle::from),
        ];
        Ok(Process {
            child,
            job_object,
            pipes: pipes.map(|pipe| pipe.map(File::from)),
            succeeded: None,
            peak_bytes: 0,
            launcher: PhantomData,
        })
    }
}

impl Process<'_> {
    pub(crate) fn poll_output(
        &mut self,
        timeout: Duration,
        mut streams: [&mut Vec<u8>; 2],
    ) -> io::Result<()> {
        // Anonymous pipes do not support waiting, so poll them.
        let started = Instant::now();
        loop {
            let previous = self.succeeded;
            self.succeeded = self.child.try_wait()?.map(|status| status.success());
            let mut has_event = self.succeeded != previous;
            for (pipe, stream) in self.pipes.iter_mut().zip(&mut streams) {
                has_event |= read_available_bytes(pipe, stream)?;
            }
            if has_event || started.elapsed() >= timeout {
                return Ok(());
            } else if self.succeeded.is_some() {
                std::thread::sleep(Duration::from_millis(1));
            } else {
                // SAFETY: the handle is open.
                unsafe { WaitForSingleObject(self.child.as_raw_handle(), 1) };
            }
        }
    }

    pub(crate) fn succeeded(&self) -> Option<bool> {
        self.succeeded
    }

    pub(crate) fn is_done(&self) -> bool {
        self.succeeded.is_some() && self.pipes.iter().all(Option::is_none)
    }

    pub(crate) fn measure_memory(&mut self, _: Duration) -> u64 {
        let mut list = ProcessIds { assigned_count: 0, listed_count: 0, ids: [0; _] };
        // SAFETY: `ProcessIds` has the layout of this class.
        unsafe { self.query_job_object(JobObjectBasicProcessIdList, &mut list) };
        let open_process = |&id: &usize| {
            // SAFETY: `OpenProcess` accepts any ID, and returns a new handle or null.
            let handle = unsafe {
                HandleOrNull::from_raw_handle(OpenProcess(
                    PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_VM_READ,
                    0,
                    id as u32,
                ))
            };
            OwnedHandle::try_from(handle).ok()
        };
        let processes = list.ids.iter().take(list.listed_count as usize).filter_map(open_process);
        let resident =
            processes.map(|process| query_memory_counters(&process).WorkingSetSize as u64).sum();
        self.peak_bytes = self.peak_bytes.max(resident);
        self.peak_bytes
    }

    pub(crate) fn kill_and_wait(mut self) -> io::Result<ProcessExit> {
        let bytes =
            self.peak_bytes.max(query_memory_counters(&self.child).PeakWorkingSetSize as u64);
        self.terminate_job_object();
        let mut usage = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        // SAFETY: `usage` has the type of this class.
        unsafe { self.query_job_object(JobObjectBasicAccountingInformation, &mut usage) };
        Ok(ProcessExit {
            status: self.child.wait()?,
            cpu_time: Duration::from_nanos(
                100 * (usage.TotalUserTime + usage.TotalKernelTime) as u64,
            ),
            peak_memory: PeakMemory { bytes, is_upper_bound: false },
        })
    }

    /// Reads the job object's information of `class` into `result`, which a failure leaves as it is.
    ///
    /// # Safety
    ///
    /// `T` must have the layout that `class` requires.
    unsafe fn query_job_object<T>(&self, class: JOBOBJECTINFOCLASS, result: &mut T) {
        let job_object = self.job_object.as_raw_handle();
        let size = size_of::<T>() as u32;
        // SAFETY: the handle is open, and `result` has `size` bytes.
        unsafe {
            QueryInformationJobObject(
                job_object,
                class,
                (&raw mut *result).cast(),
                size,
                null_mut(),
            )
        };
    }

    fn terminate_job_object(&mut self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job_object.as_raw_handle(), 1) };
        // The process's files cannot be removed until it has exited.
        let _ = self.child.wait();
    }
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        self.terminate_job_object();
    }
}

fn create_job_object() -> io::Result<OwnedHandle> {
    // SAFETY: both arguments may be null, and the result is a new handle or null.
    let job_object = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
    let job_object = OwnedHandle::try_from(job_object).map_err(|_| io::Error::last_os_error())?;
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    let class = JobObjectExtendedLimitInformation;
    let size = size_of_val(&limits) as u32;
    // SAFETY: the handle is open, and `limits` has `size` bytes and the type that `class` requires.
    match unsafe {
        SetInformationJobObject(job_object.as_raw_handle(), class, (&raw const limits).cast(), size)
    } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(job_object),
    }
}

/// Returns the memory counters of `process`, or all zeros if the query fails.
fn query_memory_counters(process: &impl AsRawHandle) -> PROCESS_MEMORY_COUNTERS {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    // SAFETY: the handle is open, and the size argument is the size of `counters`.
    unsafe {
        K32GetProcessMemoryInfo(
            process.as_raw_handle(),
            &mut counters,
            size_of_val(&counters) as u32,
        )
    };
    counters
}

/// Appends the available bytes of `pipe` to `stream`, or closes `pipe` if it has no writers.
/// Returns whether either happened.
fn read_available_bytes(pipe: &mut Option<File>, stream: &mut Vec<u8>) -> io::Result<bool> {
    let Some(open) = pipe else { return Ok(false) };
    let mut available_len = 0;
    // SAFETY: the handle is open, and the null pointers are optional output parameters.
    if unsafe {
        PeekNamedPipe(
            open.as_raw_handle(),
            null_mut(),
            0,
            null_mut(),
            &mut available_len,
            null_mut(),
        )
    } == 0
    {
        *pipe = None;
        return Ok(true);
    }
    Ok(open.take(available_len.into()).read_to_end(stream)? > 0)
}

pub(crate) fn create_anonymous_file() -> io::Result<File> {
    tempfile::tempfile()
}

/// Creates a junction or a hard link. A symbolic link requires a privilege, so it is only the
/// fallback.
pub(crate) fn create_link(original: &Path, name: &Path) -> io::Result<()> {
    if original.is_dir() {
        junction::create(original, name)
    } else {
        fs::hard_link(original, name)
            .or_else(|_| std::os::windows::fs::symlink_file(original, name))
    }
}
